// Draws each [data-chart] from the JSON script that it names, in the page's colours.
// Plotly is large, so it is fetched only once there is a chart to draw.
"use strict";
{
  const source = document.currentScript.dataset.plotly;
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const drawn = new WeakMap();
  const CONFIG = { displayModeBar: false, typesetMath: false };
  let loading;

  const loadPlotly = () =>
    (loading ??= new Promise((onload, onerror) => {
      document.head.append(Object.assign(document.createElement("script"), { src: source, onload, onerror }));
    }));

  const theme = () => {
    const style = getComputedStyle(document.body);
    const colour = (name) => style.getPropertyValue(`--${name}`).trim();
    const font = { family: style.fontFamily, size: 12, color: colour("ink") };
    const axis = { gridcolor: colour("line"), zeroline: false, automargin: true, ticks: "" };
    const colorscale = [0, 0.001, 0.5, 1].map((at, step) => [at, colour(`heat-${step}`)]);
    return {
      layout: {
        font,
        paper_bgcolor: colour("page"),
        plot_bgcolor: colour("page"),
        colorway: [colour("accent"), colour("muted")],
        margin: { l: 8, r: 8, t: 8, b: 8 },
        legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
        hoverlabel: { bgcolor: colour("card"), bordercolor: colour("edge"), font, align: "left" },
        shapedefaults: { line: { color: colour("muted"), width: 0.75 } },
        xaxis: axis,
        yaxis: axis,
      },
      data: { heatmap: [{ colorscale, showscale: false, xgap: 1, ygap: 1 }] },
    };
  };

  const widest = (labels, font) => {
    const pen = Object.assign(document.createElement("canvas").getContext("2d"), { font });
    const text = (label) => new DOMParser().parseFromString(label, "text/html").body.textContent;
    return Math.max(...labels.map((label) => pen.measureText(text(label)).width));
  };

  // Cells as large as fit. Below a legible size they stop shrinking, and the matrix scrolls instead.
  const fitMatrix = ({ data: [trace], layout, matrix }, room) => {
    const narrow = room < 600;
    const labels = narrow ? matrix.shortLabels : matrix.labels;
    const size = !narrow ? 12 : labels.length > 20 ? 9 : 10;
    const margin = Math.ceil(widest(labels, `${size}px ${layout.template.layout.font.family}`)) + 8;
    const width = Math.max(size, Math.min(64, Math.floor((room - margin - 2) / labels.length)));
    const height = Math.min(Math.max(width, 13), Math.max(26, Math.floor(520 / labels.length)));
    Object.assign(layout, {
      font: { size },
      margin: { l: margin, r: 2, t: 2, b: margin },
      width: 2 + margin + width * labels.length,
      height: 2 + margin + height * labels.length,
    });
    layout.xaxis.ticktext = layout.yaxis.ticktext = labels;
    if (width >= 20) Object.assign(trace, { texttemplate: "%{text}", textfont: { size: width < 32 ? 9 : 11 } });
  };

  const short = new Intl.NumberFormat("en", { notation: "compact" });
  const wholePercent = (share) => (share < 0.005 ? "&lt;1" : (100 * share).toFixed(0));
  const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

  // Shades, figures and hover texts of a confusion matrix, from the counts of its filled cells.
  const fillConfusion = ({ data: [trace], layout, confusion: { view, names, rows } }) => {
    const counts = rows.map((row) => names.map((_, at) => row[at] ?? 0));
    const truths = counts.map(sum);
    const predictions = names.map((_, at) => sum(counts.map((row) => row[at])));
    const most = Math.log1p(Math.max(...counts.map((row) => Math.max(...row))));
    const cells = (make) => counts.map((row, y) => row.map((count, x) => make(count, y, x)));
    const shares = (count, y, x) => ({ recall: count / truths[y], precision: count / predictions[x], counts: Math.log1p(count) / most });
    trace.z = cells((count, y, x) => count && shares(count, y, x)[view]);
    trace.text = cells((count, y, x) => (!count ? "" : view === "counts" ? short.format(count).replace("K", "k") : wholePercent(trace.z[y][x])));
    trace.hovertext = cells((count, y, x) => {
      const heading = `True: <b>${names[y]}</b><br>Predicted: <b>${names[x]}</b><br>`;
      if (!count) return `${heading}0 slices`;
      const percent = (name) => `${(100 * shares(count, y, x)[name]).toFixed(1)}%`;
      const slices = `${count.toLocaleString("en")} slice${count === 1 ? "" : "s"}`;
      return `${heading}${slices}<br>${percent("recall")} of the true activity<br>${percent("precision")} of the prediction`;
    });
    layout.shapes = names.map((_, at) => ({ type: "rect", x0: at - 0.5, x1: at + 0.5, y0: at - 0.5, y1: at + 0.5 }));
  };

  const linkCells = (chart, { classes }) => {
    chart.removeAllListeners("plotly_click");
    chart.on("plotly_click", ({ points: [{ x, y }] }) => {
      location.assign(`${chart.dataset.episodes}?${new URLSearchParams({ true: classes[y], predicted: classes[x] })}`);
    });
  };

  const draw = async () => {
    for (const chart of document.querySelectorAll("[data-chart]")) {
      await loadPlotly();
      const json = document.getElementById(chart.dataset.chart).textContent;
      const room = chart.parentElement.clientWidth;
      const state = [json, room, dark.matches].join();
      if (drawn.get(chart) === state) continue;
      drawn.set(chart, state);
      const figure = JSON.parse(json);
      Object.assign(figure.layout, { template: theme(), width: room });
      if (figure.confusion) fillConfusion(figure);
      if (figure.matrix) fitMatrix(figure, room);
      await Plotly.react(chart, figure.data, figure.layout, CONFIG);
      if (chart.dataset.episodes) linkCells(chart, figure.confusion);
    }
  };

  draw();
  document.addEventListener("htmx:afterSettle", draw);
  dark.addEventListener("change", draw);
  addEventListener("resize", draw);
}
