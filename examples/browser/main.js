import { summarize } from "ergodic";
import { readTable } from "ergodic/io";
import { fitPairs, fitSimulatedImages, fitSimulatedPairs } from "./studies.js";

const CHAINS = 4;
const $ = (id) => document.getElementById(id);
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
let table;

function clear() {
  for (const id of ["status", "warnings", "summary", "figures"]) $(id).replaceChildren();
}

async function open(file) {
  if (!file || $("inputs").disabled) return;
  try {
    table = readTable(await file.text());
  } catch (error) {
    $("status").value = error.message;
    return;
  }
  clear();
  const choices = () => table.names.map((name) => new Option(name, name));
  $("x").replaceChildren(...choices());
  $("y").replaceChildren(...choices());
  $("group").replaceChildren(new Option("(none)", ""), ...choices());
  [$("x").value, $("y").value] = table.names.slice(-2);
  Object.assign($("study").options[2], { disabled: false, selected: true, text: file.name });
  $("columns").hidden = false;
}

function fitTable(options) {
  const [x, y] = [table.numbers($("x").value), table.numbers($("y").value)];
  const group = $("group").value ? table.text($("group").value) : undefined;
  return fitPairs({ x, y, group }, options);
}

async function show({ draws, figures }) {
  const rows = summarize(draws);
  $("summary")
    .insertRow()
    .append(...Object.keys(rows[0]).map((key) => make("th", { textContent: key })));
  for (const row of rows) {
    const cells = Object.values(row).map((value) => value.toPrecision?.(4) ?? value);
    $("summary")
      .insertRow()
      .append(...cells.map((textContent) => make("td", { textContent })));
  }
  for (const [alt, svg] of Object.entries(await figures())) {
    $("figures").append(make("img", { alt, src: `data:image/svg+xml,${encodeURIComponent(svg)}` }));
  }
}

async function run() {
  const controller = new AbortController();
  const shares = Array(CHAINS).fill(0);
  const studies = { pairs: fitSimulatedPairs, images: fitSimulatedImages, table: fitTable };
  clear();
  $("cancel").onclick = () => controller.abort();
  [$("inputs").disabled, $("cancel").disabled, $("progress").value] = [true, false, 0];
  try {
    const result = await studies[$("study").value]({
      seed: $("seed").valueAsNumber,
      chains: CHAINS,
      workers: navigator.hardwareConcurrency,
      signal: controller.signal,
      onStage: ({ stage }) => ($("status").value = stage),
      onProgress({ chain, iteration, total }) {
        shares[chain] = iteration / total;
        $("progress").value = shares.reduce((sum, share) => sum + share) / CHAINS;
        $("status").value = "sampling";
      },
      onWarning: ({ message }) => $("warnings").append(make("li", { textContent: message })),
    });
    await show(result);
    $("status").value = "Done";
  } catch (error) {
    $("status").value = controller.signal.aborted ? "Cancelled" : error.message;
  }
  [$("inputs").disabled, $("cancel").disabled] = [false, true];
}

$("form").addEventListener("submit", (event) => {
  event.preventDefault();
  run();
});
$("study").addEventListener("change", () => ($("columns").hidden = $("study").value !== "table"));
$("file").addEventListener("change", () => open($("file").files[0]));
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  event.preventDefault();
  open(event.dataTransfer.files[0]);
});
