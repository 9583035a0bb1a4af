// Draws the explorer page from explorerData, which book/_ext/explorer_data.py computes at build time.
(() => {
  const { choices, curves, decimals, ks, lines, deterministic, seedCount } = explorerData;
  const form = document.getElementById("explorer");
  const chart = form.querySelector(".chart");
  const controls = form.elements;
  const MARGIN = { left: 52, right: 12, top: 12, bottom: 44 };
  const STROKE_WIDTH = 2.2;
  const hiddenWeightings = new Set();
  let positionToK; // Maps an x coordinate in the chart to the nearest k.

  const getSelectedValues = () => Object.keys(choices).map((name) => controls[name].value);
  const getSelectedCurves = () => getSelectedValues().reduce((level, name) => level[name], curves);
  const formatScore = (value) => value.toFixed(decimals);

  function appendElement(parent, tag, attributes = {}, text = "") {
    const namespace = tag === "svg" ? chart.namespaceURI : parent.namespaceURI;
    const node = parent.appendChild(document.createElementNS(namespace, tag));
    Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
    node.textContent = text;
    return node;
  }

  function getLineAttributes(weighting) {
    const { colour, dashes } = lines[weighting];
    const pattern = dashes.map((length) => length * STROKE_WIDTH).join(" ") || "none";
    return { "data-weighting": weighting, fill: "none", stroke: colour, "stroke-width": STROKE_WIDTH, "stroke-dasharray": pattern };
  }

  // Returns evenly spaced round numbers whose range contains `values`.
  function computeTicks(values) {
    const [low, high] = values.length ? [Math.min(...values), Math.max(...values)] : [0, 1];
    const step = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2].find((size) => high - low <= 7 * size);
    const first = Math.floor(low / step);
    const steps = Math.max(1, Math.ceil(high / step) - first);
    return Array.from({ length: steps + 1 }, (_, index) => (first + index) * step);
  }

  function drawChart() {
    const { width, height } = chart.getBoundingClientRect();
    const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
    const visible = Object.keys(lines).filter((name) => !hiddenWeightings.has(name)).map((name) => [name, getSelectedCurves()[name]]);
    const ticks = computeTicks(visible.flatMap(([, curve]) => curve.flat()));
    const pixelsPerK = (right - MARGIN.left) / (ks.at(-1) - ks[0]);
    const x = (k) => MARGIN.left + (k - ks[0]) * pixelsPerK;
    const y = (score) => bottom - ((score - ticks[0]) / (ticks.at(-1) - ticks[0])) * (bottom - MARGIN.top);
    const formatPoints = (scores) => scores.map((score, index) => `${x(ks[index])},${y(score)}`);
    positionToK = (position) => Math.round(ks[0] + (position - MARGIN.left) / pixelsPerK);

    chart.replaceChildren();
    const digits = ticks[1] - ticks[0] < 0.009 ? 3 : 2;
    for (const tick of ticks) {
      appendElement(chart, "line", { class: "grid", x1: MARGIN.left, x2: right, y1: y(tick), y2: y(tick) });
      appendElement(chart, "text", { x: MARGIN.left - 5, y: y(tick) + 4, "text-anchor": "end" }, tick.toFixed(digits));
    }
    for (const k of ks.filter((k) => k === ks[0] || k % 5 === 0)) {
      appendElement(chart, "text", { x: x(k), y: bottom + 18 }, k);
    }
    appendElement(chart, "text", { x: (MARGIN.left + right) / 2, y: height - 6 }, "Number of clusters, k");
    appendElement(chart, "text", { transform: `translate(10 ${(MARGIN.top + bottom) / 2}) rotate(-90)` }, controls.measure.value);
    for (const [name, [, lowest, highest]] of visible) {
      appendElement(chart, "polygon", { fill: lines[name].colour, points: [...formatPoints(lowest), ...formatPoints(highest).reverse()].join(" ") });
    }
    const k = Number(controls.k.value);
    appendElement(chart, "line", { class: "cursor", x1: x(k), x2: x(k), y1: MARGIN.top, y2: bottom });
    for (const [name, [means]] of visible) {
      appendElement(chart, "polyline", { ...getLineAttributes(name), points: formatPoints(means).join(" ") });
      appendElement(chart, "circle", { "data-weighting": name, cx: x(k), cy: y(means[ks.indexOf(k)]), r: 4, fill: lines[name].colour });
    }
  }

  function updateView() {
    const [corpus, algorithm, measure] = getSelectedValues();
    const title = `${measure} against k. Corpus: ${corpus}. Algorithm: ${algorithm}.`;
    chart.setAttribute("aria-label", `${title} The table below gives the values.`);
    controls.note.value = deterministic.includes(algorithm)
      ? `${algorithm} is deterministic, so there is one run and no band.`
      : `A line is the mean of ${seedCount} seeds, and its band runs from the lowest to the highest.`;
    controls.at.value = controls.k.value;
    const index = ks.indexOf(Number(controls.k.value));
    for (const row of form.querySelectorAll("tbody tr")) {
      const curve = getSelectedCurves()[row.dataset.name];
      row.querySelectorAll("td").forEach((cell, column) => (cell.textContent = formatScore(curve[column][index])));
    }
    drawChart();
  }

  function downloadChart() {
    const rows = Object.keys(lines).flatMap((name) =>
      ks.map((k, index) => [...getSelectedValues(), name, k, ...getSelectedCurves()[name].map((values) => formatScore(values[index]))]),
    );
    const header = [...Object.keys(choices), "weighting", "k", "mean", "lowest", "highest"];
    const file = new Blob([[header, ...rows].join("\n"), "\n"], { type: "text/csv" });
    const download = `${getSelectedValues().join("-").replaceAll(" ", "-")}.csv`;
    Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download }).click();
  }

  const query = new URLSearchParams(location.search);
  for (const [name, values] of Object.entries(choices)) {
    values.forEach((value) => controls[name].add(new Option(value, value, false, value === query.get(name))));
    controls[name].addEventListener("change", () => {
      query.set(name, controls[name].value);
      history.replaceState(null, "", `?${query}`);
    });
  }
  Object.assign(controls.k, { min: ks[0], max: ks.at(-1), value: 10 });
  for (const name of Object.keys(lines)) {
    const row = appendElement(form.querySelector("tbody"), "tr", { "data-name": name });
    const label = appendElement(appendElement(row, "th", { scope: "row" }), "label");
    appendElement(label, "input", { type: "checkbox", checked: "" }).addEventListener("input", (event) =>
      event.target.checked ? hiddenWeightings.delete(name) : hiddenWeightings.add(name),
    );
    appendElement(appendElement(label, "svg", { width: 32, height: 10, "aria-hidden": true }), "path", { ...getLineAttributes(name), d: "M0 5H32" });
    label.append(name);
    ["mean", "lowest", "highest"].forEach(() => appendElement(row, "td"));
  }
  form.addEventListener("input", updateView);
  controls.download.addEventListener("click", downloadChart);
  chart.addEventListener("click", (event) => {
    controls.k.value = positionToK(event.clientX - chart.getBoundingClientRect().left);
    updateView();
  });
  updateView();
  new ResizeObserver(drawChart).observe(chart);
})();
