// Joins the controls to the studies, and sees to it that a result always belongs to its inputs.
import { compare } from "./comparison.js";
import { $ } from "./dom.js";
import { exampleFile } from "./example.js";
import { offerColumns, readChoices, readSeed, showFile, showProblem } from "./form.js";
import { fitImages } from "./images.js";
import { explain, Problem } from "./problems.js";
import { drawResult } from "./result.js";
import { Source } from "./source.js";

const CHAINS = 4;
/** The chosen file. */
let source;
/** Of the one piece of work that may still write to the page. */
let current = new AbortController();

/** Stops whatever is going on, and takes away what it has shown. */
function reset(status = "") {
  current.abort();
  current = new AbortController();
  $("result").replaceChildren();
  $("problem").replaceChildren();
  $("status").value = status;
  setBusy(false);
}

function setBusy(isBusy) {
  $("cancel").disabled = $("progress").hidden = !isBusy;
  $("progress").removeAttribute("value");
}

/** Does `work` in place of all earlier work. It must check the signal after each wait. */
async function attempt(work) {
  reset();
  const { signal } = current;
  try {
    await work(signal);
  } catch (error) {
    if (signal.aborted) return;
    reset();
    showProblem(explain(error, source), (choice) => {
      source.answer(choice);
      attempt(work);
    });
  }
}

async function open(signal) {
  try {
    showFile(source);
    await source.read(signal);
  } finally {
    if (!signal.aborted) offerColumns(source);
  }
}

/** Opens the file, and asks for its encoding at once if the names call for that. */
async function inspect(signal) {
  await open(signal);
  source.checkNames(source.table.names);
}

async function fit(signal) {
  const shares = Array(CHAINS).fill(0);
  const options = {
    seed: readSeed(),
    chains: CHAINS,
    signal,
    onProgress({ chain, iteration, total }) {
      shares[chain] = iteration / total;
      $("progress").value = shares.reduce((sum, share) => sum + share) / CHAINS;
    },
    // The studies word the warnings that the fit keeps.
    onWarning() {},
  };
  $("status").value = "Fitting";
  setBusy(true);
  const study = $("study").value === "images" ? fitImages(options) : fitFile(options);
  const parts = await drawResult(await study, signal);
  signal.throwIfAborted();
  $("result").replaceChildren(...parts);
  $("status").value = "Done";
  setBusy(false);
  $("actions").scrollIntoView();
}

/** The file is read again, so that one that has changed on the disk is noticed. */
async function fitFile(options) {
  if (!source) throw new Problem("Choose a file first, or use the simulated example.");
  await open(options.signal);
  const choices = readChoices();
  source.checkNames(Object.values(choices.columns));
  return compare(source, choices, options);
}

function showStudy() {
  $("pairs").hidden = $("study").value !== "pairs";
}

function choose(file) {
  if (!file) return;
  source = new Source(file);
  $("study").value = "pairs";
  showStudy();
  attempt(inspect);
}

$("form").addEventListener("input", ({ target }) => {
  const hadResult = $("status").value !== "";
  showStudy();
  reset(hadResult ? "The inputs have changed. Press Fit." : "");
  if (target !== $("encoding")) return;
  source.answer({ fix: { encoding: target.value } });
  attempt(inspect);
});
$("form").addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(fit);
});
$("cancel").addEventListener("click", () => reset("Cancelled"));
$("choose").addEventListener("click", () => $("file").click());
$("example").addEventListener("click", () => choose(exampleFile()));
$("undo").addEventListener("click", () => choose(source.file));
$("file").addEventListener("change", () => {
  choose($("file").files[0]);
  // Or else choosing the same file again, after correcting it, would raise no event.
  $("file").value = "";
});
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  event.preventDefault();
  choose(event.dataTransfer.files[0]);
});
