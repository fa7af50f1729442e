// Lays a plot's data, which come in pixels, over the axes that matplotlib drew.

function curve(at) {
  let path = "",
    pen = "M";
  for (let i = 0; i < at.length; i += 2) {
    const gap = Number.isNaN(at[i] + at[i + 1]);
    if (!gap) path += `${pen}${at[i].toFixed(1)} ${at[i + 1].toFixed(1)}`;
    pen = gap ? "M" : "L";
  }
  return path;
}

function stroke({ color, width = 1, dashed, opacity = 1 }) {
  const dashes = dashed ? "stroke-dasharray:5 4;" : "";
  return `fill:none;stroke:${color};stroke-width:${1.8 * width};${dashes}opacity:${opacity}`;
}

function seriesMarkup(series, { box: [left, top, right, bottom], zero, names, series: all }) {
  const at = unpack(series.at);
  const fill = `fill:${series.color};opacity:${series.opacity ?? 1}`;
  const path = (d, style) => `<path d="${d}" style="${style}"/>`;
  switch (series.kind) {
    case "line":
      return path(curve(at), stroke(series));
    case "hline":
      return path(`M${left} ${at[1]}H${right}`, stroke(series));
    case "vline":
      return path(`M${at[0]} ${top}V${bottom}`, stroke(series));
    case "band":
      return path(curve(at), fill);
    case "points": {
      const dots = curve(at).replace(/[ML]([^ML]+)/g, "M$1h0");
      return path(dots, `${stroke({ ...series, width: 4 * series.width })};stroke-linecap:round`);
    }
    case "bars": {
      const group = all.filter(({ kind }) => kind === "bars");
      const width = (0.76 * (right - left)) / names.length / group.length;
      const shift = (group.indexOf(series) - group.length / 2) * width;
      const bar = (_, x, y) => `M${Number(x) + shift} ${zero}V${y}h${0.92 * width}V${zero}z`;
      return path(curve(at).replace(/[ML](\S+) ([^ML]+)/g, bar), fill);
    }
  }
}

function legendMarkup(series) {
  const key = {
    points: `<circle cx="9" cy="5" r="3.5" style="fill:${series.color}"/>`,
    band: `<rect width="18" height="10" style="fill:${series.color};opacity:0.3"/>`,
    bars: `<rect x="4" width="10" height="10" style="fill:${series.color}"/>`,
  }[series.kind];
  const line = `<path d="M0 5h18" style="${stroke(series)}"/>`;
  return `<span><svg width="18" height="10">${key ?? line}</svg> ${series.label}</span>`;
}

function buildPlot(node, item) {
  const [left, top, right, bottom] = item.box,
    [width, height] = item.size;
  const legend = item.series
    .filter(({ label }) => label)
    .map(legendMarkup)
    .join("");
  const names = item.names.map((name) => `<span>${name}</span>`).join("");
  const window = `${left - 1} ${top - 2} ${right - left + 2} ${bottom - top + 4}`;
  const [x, y, w, h] = window.split(" ");
  node.innerHTML = `
    <div class="rbd-legend"><span class="rbd-ylabel">${item.ylabel}</span>${legend}</div>
    <div class="rbd-axes">${item.axes}
      <svg class="rbd-data" viewBox="0 0 ${width} ${height}">
        <svg x="${x}" y="${y}" width="${w}" height="${h}" viewBox="${window}">
          ${item.series.map((series) => seriesMarkup(series, item)).join("")}<g class="rbd-cursor"></g>
        </svg>
      </svg>
      <div class="rbd-names" style="left:${(100 * left) / width}%;right:${100 - (100 * right) / width}%;
        top:${(100 * bottom) / height}%">${names}</div>
    </div>
    <div class="rbd-xlabel">${item.xlabel}</div>`;
  const cursor = node.querySelector(".rbd-cursor");
  const followed = item.series.filter(({ dot }) => dot);
  if (!followed.length) return null;
  return (frame) => {
    let line = "",
      dots = "";
    for (const series of followed) {
      const [cx, cy] = unpack(series.at).subarray(2 * frame, 2 * frame + 2);
      if (series.cursor && cx !== undefined) line = `<path d="M${cx} ${top}V${bottom}"/>`;
      if (Number.isFinite(cx + cy))
        dots += `<circle cx="${cx}" cy="${cy}" r="3.5" style="fill:${series.color}"/>`;
    }
    cursor.innerHTML = line + dots;
  };
}
