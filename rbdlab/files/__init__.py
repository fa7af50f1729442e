"""Reading files: robots in URDF, their meshes, and recordings."""
