// The segment dashboard's charts, drawn by plotly from the figures that the page carries.

const figures = JSON.parse(document.getElementById("charts").textContent);
const { segments } = figures;
const FEW = 20; // a period with fewer respondents is drawn faint

// plotly reads tags in text, and answers must stay text.
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const percent = (share) => `${Math.round(share * 100)}%`;
const numbered = (segment, index) => `${index + 1}  ${segment.name}`;
const bare = (axis = {}) => ({ visible: false, fixedrange: true, ...axis });

/** A theme colour as rgb(), the one form that plotly surely reads. */
function colour(name) {
  const probe = document.body.appendChild(document.createElement("span"));
  probe.style.color = `var(--${name})`;
  const pixel = new OffscreenCanvas(1, 1).getContext("2d");
  pixel.fillStyle = getComputedStyle(probe).color;
  probe.remove();
  pixel.fillRect(0, 0, 1, 1);
  return `rgb(${pixel.getImageData(0, 0, 1, 1).data.slice(0, 3).join()})`;
}

/** Bars with their labels above them, which leaves long labels room on a phone. */
function bars(items, element) {
  const room = Math.floor(element.clientWidth / 7.5);
  const label = (text) => plain(text.length > room ? `${text.slice(0, room - 1)}…` : text);
  const trace = {
    type: "bar", orientation: "h", width: 0.36, hoverinfo: "skip", textposition: "outside", cliponaxis: false, constraintext: "none",
    x: items.map((item) => item.share), y: items.map((_, row) => row), text: items.map((item) => percent(item.share)),
    marker: { color: items.map((item) => item.colour ?? colour("accent")), cornerradius: 3 },
  };
  return [[trace], {
    xaxis: bare({ range: [0, 1.15 * Math.max(0.01, ...trace.x)] }),
    yaxis: bare({ range: [Math.max(items.length, element.clientHeight / 64) - 0.6, -0.75] }),
    annotations: items.map((item, row) => ({
      text: label(item.name), x: 0, y: row - 0.16, xanchor: "left", yanchor: "bottom", showarrow: false, borderpad: 0,
    })),
  }];
}

function cutLine(k) {
  const y = figures.tree.cuts[k - 1];
  return { type: "line", xref: "paper", x0: 0, x1: 1, y0: y, y1: y, line: { color: colour("ink"), dash: "dash", width: 1.5 } };
}

const charts = {
  sizes: (element) => bars(segments.map((segment, index) => ({ ...segment, name: numbered(segment, index) })), element),

  questions: (element) => bars(figures.questions, element),

  tree() {
    const { links, twigs, cuts } = figures.tree;
    const lines = links.map(({ x, y, segment }) => ({
      x, y, mode: "lines", hoverinfo: "skip", line: { color: segments[segment]?.colour ?? colour("line-strong"), width: 2 },
    }));
    const tips = {
      x: twigs.map((_, index) => index + 1), y: twigs.map(() => 0), mode: "markers", hoverinfo: "text",
      hovertext: twigs.map(({ segment, size }) => `${plain(segments[segment].name)}: ${size.toLocaleString()}`),
      marker: { size: 8, color: twigs.map(({ segment }) => segments[segment].colour) },
    };
    return [[...lines, tips], { xaxis: bare(), yaxis: bare({ range: [-0.04 * cuts[0], 1.03 * cuts[0]] }), shapes: [cutLine(segments.length)] }];
  },

  map() {
    const own = (axis, index) => figures.map[axis].filter((_, row) => figures.map.segment[row] === index);
    const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
    const traces = segments.map((segment, index) => ({
      x: own("x", index), y: own("y", index), mode: "markers", hoverinfo: "text", hovertext: plain(numbered(segment, index)),
      marker: { color: segment.colour, size: 6, opacity: 0.6 },
    }));
    const annotations = traces.flatMap(({ x, y, marker }, index) => (x.length ? [{
      x: mean(x), y: mean(y), text: `<b>${index + 1}</b>`, showarrow: false, bgcolor: colour("surface"), bordercolor: marker.color, borderwidth: 2, borderpad: 3,
    }] : []));
    return [traces, { xaxis: bare(), yaxis: bare(), annotations }];
  },

  timeline() {
    const { periods, shares, respondents } = figures.timeline;
    const traces = segments.map((segment, index) => ({
      type: "bar", x: periods, y: shares[index], hoverinfo: "text",
      marker: { color: segment.colour, opacity: respondents.map((size) => (size < FEW ? 0.35 : 1)), line: { color: colour("surface"), width: 1 } },
      hovertext: shares[index].map((share, row) => `${periods[row]} (${respondents[row].toLocaleString()})<br>${plain(segment.name)}: ${percent(share)}`),
    }));
    return [traces, {
      barmode: "stack", bargap: 0.15,
      xaxis: { type: "category", fixedrange: true, automargin: true, nticks: 5, tickangle: 0 },
      yaxis: { tickformat: ".0%", range: [0, 1.03], fixedrange: true, automargin: true, gridcolor: colour("line") },
    }];
  },
};

function drawAll() {
  const font = { family: getComputedStyle(document.body).fontFamily, size: 13, color: colour("ink") };
  const shared = { font, showlegend: false, hovermode: "closest", paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)", margin: { l: 0, r: 0, t: 4, b: 6 } };
  for (const element of document.querySelectorAll("[data-chart]")) {
    const [traces, layout] = charts[element.dataset.chart](element);
    Plotly.react(element, traces, { ...shared, ...layout }, { displayModeBar: false, responsive: true });
  }
}

function connectCut(form) {
  const [slider, number] = form.querySelectorAll("[type=range], [type=number]");
  slider.hidden = false;
  form.addEventListener("input", ({ target }) => {
    if (!target.checkValidity()) return;
    (target === slider ? number : slider).value = target.value;
    Plotly.relayout(document.querySelector("[data-chart=tree]"), { shapes: [cutLine(target.valueAsNumber)] });
  });
}

// Paper is white, so the report is light whatever the screen's theme.
for (const button of document.querySelectorAll("[data-print]")) {
  document.documentElement.style.colorScheme = "light";
  button.hidden = false;
  button.addEventListener("click", () => print());
}
drawAll();
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
document.querySelectorAll("form.cut").forEach(connectCut);
