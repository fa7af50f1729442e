<?xml version="1.0"?>
<!-- A desk arm: three hinges, and a gripper whose two fingers share one motor.
     Each link has the inertia of its first solid. Units are metres, kilograms and radians. -->
<robot name="desk_arm">
  <material name="dark"><color rgba="0.33 0.37 0.43 1"/></material>
  <material name="light"><color rgba="0.62 0.71 0.8 1"/></material>

  <link name="base">
    <inertial>
      <origin xyz="0 0 0.02"/>
      <mass value="4"/>
      <inertia ixx="0.0105" ixy="0" ixz="0" iyy="0.0105" iyz="0" izz="0.02"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.02"/>
      <geometry><cylinder radius="0.1" length="0.04"/></geometry>
      <material name="dark"/>
    </visual>
  </link>

  <joint name="waist" type="revolute">
    <parent link="base"/>
    <child link="column"/>
    <origin xyz="0 0 0.04"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.1416" upper="3.1416" effort="20" velocity="6"/>
    <dynamics damping="0.01"/>
  </joint>
  <link name="column">
    <inertial>
      <origin xyz="0 0 0.13"/>
      <mass value="2"/>
      <inertia ixx="0.0123" ixy="0" ixz="0" iyy="0.0123" iyz="0" izz="0.00202"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.13"/>
      <geometry><cylinder radius="0.045" length="0.26"/></geometry>
      <material name="light"/>
    </visual>
  </link>

  <joint name="shoulder" type="revolute">
    <parent link="column"/>
    <child link="upper_arm"/>
    <origin xyz="0 0.075 0.26"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-0.5236" upper="2.618" effort="30" velocity="6"/>
    <dynamics damping="0.01"/>
  </joint>
  <link name="upper_arm">
    <inertial>
      <origin xyz="0.18 0 0" rpy="0 1.5708 0"/>
      <mass value="1.5"/>
      <inertia ixx="0.0165" ixy="0" ixz="0" iyy="0.0165" iyz="0" izz="0.000675"/>
    </inertial>
    <visual>
      <origin xyz="0.18 0 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.03" length="0.36"/></geometry>
      <material name="light"/>
    </visual>
    <visual>
      <origin xyz="0 -0.045 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.05" length="0.16"/></geometry>
      <material name="dark"/>
    </visual>
  </link>

  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/>
    <child link="forearm"/>
    <origin xyz="0.36 -0.06 0"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-2.618" upper="2.618" effort="15" velocity="6"/>
    <dynamics damping="0.01"/>
  </joint>
  <link name="forearm">
    <inertial>
      <origin xyz="0.14 0 0" rpy="0 1.5708 0"/>
      <mass value="0.8"/>
      <inertia ixx="0.00534" ixy="0" ixz="0" iyy="0.00534" iyz="0" izz="0.00023"/>
    </inertial>
    <visual>
      <origin xyz="0.14 0 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.024" length="0.28"/></geometry>
      <material name="light"/>
    </visual>
    <visual>
      <origin xyz="0 0.03 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.038" length="0.13"/></geometry>
      <material name="dark"/>
    </visual>
  </link>

  <joint name="flange" type="fixed">
    <parent link="forearm"/>
    <child link="palm"/>
    <origin xyz="0.28 0 0"/>
  </joint>
  <link name="palm">
    <inertial>
      <origin xyz="0.015 0 0"/>
      <mass value="0.3"/>
      <inertia ixx="0.000365" ixy="0" ixz="0" iyy="8.5e-05" iyz="0" izz="0.000325"/>
    </inertial>
    <visual>
      <origin xyz="0.015 0 0"/>
      <geometry><box size="0.03 0.11 0.05"/></geometry>
      <material name="dark"/>
    </visual>
  </link>

  <joint name="grip" type="prismatic">
    <parent link="palm"/>
    <child link="left_finger"/>
    <origin xyz="0.03 0.006 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="0.04" effort="20" velocity="0.2"/>
  </joint>
  <link name="left_finger">
    <inertial>
      <origin xyz="0.035 0 0"/>
      <mass value="0.05"/>
      <inertia ixx="4.35e-06" ixy="0" ixz="0" iyy="2.42e-05" iyz="0" izz="2.1e-05"/>
    </inertial>
    <visual>
      <origin xyz="0.035 0 0"/>
      <geometry><box size="0.07 0.012 0.03"/></geometry>
      <material name="light"/>
    </visual>
  </link>

  <joint name="grip_right" type="prismatic">
    <parent link="palm"/>
    <child link="right_finger"/>
    <origin xyz="0.03 -0.006 0"/>
    <axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.04" effort="20" velocity="0.2"/>
    <mimic joint="grip"/>
  </joint>
  <link name="right_finger">
    <inertial>
      <origin xyz="0.035 0 0"/>
      <mass value="0.05"/>
      <inertia ixx="4.35e-06" ixy="0" ixz="0" iyy="2.42e-05" iyz="0" izz="2.1e-05"/>
    </inertial>
    <visual>
      <origin xyz="0.035 0 0"/>
      <geometry><box size="0.07 0.012 0.03"/></geometry>
      <material name="light"/>
    </visual>
  </link>

  <joint name="tool_point" type="fixed">
    <parent link="palm"/>
    <child link="tip"/>
    <origin xyz="0.08 0 0"/>
  </joint>
  <link name="tip"/>
</robot>
