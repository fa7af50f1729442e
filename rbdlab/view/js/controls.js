// Native inputs, which work from the keyboard. Each builder returns a function that shows a setting.

const LOG_STEPS = 100;
let groups = 0;

function buildSlider(row, control, change) {
  const { low, step, log, whole, unit } = control;
  const input = element("input", "", row);
  input.type = "range";
  const output = element("output", "", row);
  const number = element("span", "", output);
  element("span", "rbd-unit", output, unit === "°" || !unit ? unit : ` ${unit}`);
  const decimals = (x) => Number(x.toFixed(10)).toFixed(10).replace(/0+$/, "").split(".")[1].length;

  // The input counts steps, so that both ends can be reached whatever the step.
  let high = control.high,
    current;
  const count = () => (log ? LOG_STEPS : Math.ceil((high - low) / step - 1e-9));
  const settingAt = (k) => {
    if (k <= 0 || k >= count()) return k <= 0 ? low : high;
    if (!log) return Number((low + k * step).toPrecision(12));
    const x = low * (high / low) ** (k / LOG_STEPS);
    return clamp(whole ? Math.round(x) : Number(x.toPrecision(3)), low, high);
  };
  const show = (setting, limit = control.high) => {
    high = Math.min(limit, control.high);
    current = Math.min(setting, high);
    input.max = count();
    if (settingAt(input.valueAsNumber) !== current) {
      input.value = log
        ? (LOG_STEPS * Math.log(current / low)) / Math.log(high / low)
        : Math.ceil((current - low) / step - 0.5);
    }
    const digits = Math.max(decimals(step), Math.min(decimals(current), decimals(step) + 2));
    const small =
      current < 1e-3 ? current.toExponential(1) : String(Number(current.toPrecision(3)));
    setText(number, log ? small.replace("-", "−") : fixed(current, digits));
    input.setAttribute("aria-valuetext", output.textContent);
  };
  const move = (k) => {
    show(settingAt(k), high);
    change(current);
  };
  input.addEventListener("input", () => move(input.valueAsNumber));
  if (whole && !log) {
    const stepper = (text, title, by) => {
      const button = Object.assign(element("button", "", null, text), { title, type: "button" });
      button.addEventListener("click", () => move(input.valueAsNumber + by));
      return button;
    };
    input.before(stepper("‹", "Previous", -1));
    input.after(stepper("›", "Next", 1));
  }
  input.setAttribute("aria-label", row.firstChild.textContent);
  return show;
}

function buildChoice(row, control, change) {
  const group = element("span", "rbd-options", row),
    name = `rbd-choice-${groups++}`;
  group.setAttribute("role", "radiogroup");
  group.setAttribute("aria-label", row.firstChild.textContent);
  const inputs = control.options.map(([value, html]) => {
    const label = element("label", "", group);
    const input = Object.assign(element("input", "", label), { type: "radio", name, value });
    element("span", "", label, html);
    input.addEventListener("change", () => change(value));
    return input;
  });
  row.classList.toggle("rbd-wide", group.textContent.length + 5 * inputs.length > 42);
  return (setting) => inputs.forEach((input) => (input.checked = input.value === setting));
}

function buildToggle(row, control, change) {
  const label = element("label", "", row);
  const input = Object.assign(element("input", "", label), { type: "checkbox" });
  label.append(row.firstChild);
  input.addEventListener("change", () => change(input.checked));
  return (setting) => (input.checked = setting);
}

function buildControl(parent, control, change) {
  const row = element("div", `rbd-control rbd-${control.kind}`, parent);
  row.dataset.name = control.name;
  element("span", "rbd-name", row, control.label);
  const build = { slider: buildSlider, choice: buildChoice, toggle: buildToggle }[control.kind];
  return build(row, control, change);
}
