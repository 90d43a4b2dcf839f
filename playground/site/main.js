// Wires the editors to the policy, and its answers to the page.

import { Checker } from "./checker.js";
import { byId, el } from "./dom.js";
import { Editor } from "./editor.js";
import { draftOf, keep, loadExamples } from "./examples.js";
import { drawReport } from "./view/report.js";
import { drawVerdict } from "./view/verdict.js";

/** @import { Draft, Example } from "./examples.js" */
/** @import { Origin, Outcome } from "./pkg/stint_policy.js" */

const editors = {
  state: new Editor(byId("state", HTMLTextAreaElement)),
  manifests: new Editor(byId("manifests", HTMLTextAreaElement)),
};
const namespace = byId("namespace", HTMLInputElement);
const nodes = byId("nodes", HTMLInputElement);
const reset = byId("reset", HTMLButtonElement);
const verdict = byId("verdict", HTMLElement);
const report = byId("report", HTMLElement);
const checker = new Checker(show);

/** @param {Origin} origin */
function goTo({ file, line }) {
  editors[file].goTo(line);
}

/** @param {Outcome} outcome */
function show(outcome) {
  drawVerdict(verdict, outcome, goTo);
  verdict.ariaBusy = "false";

  // Text is often broken for a moment while it is typed, so the last report stays, dimmed.
  report.inert = !outcome.report;
  if (outcome.report) report.replaceChildren(...drawReport(outcome.report, goTo));

  const mark = outcome.report ? "refused" : "error";
  const faults = outcome.report?.manifests.filter(({ refusal }) => refusal) ?? [outcome.error?.origin];
  for (const [file, editor] of Object.entries(editors)) {
    editor.mark(new Map(faults.flatMap((fault) => (fault?.file === file ? [[fault.line, mark]] : []))));
  }
}

/** @param {Example} example */
function check(example) {
  const [state, manifests] = [editors.state.text, editors.manifests.text];
  reset.disabled = !keep(example, { state, manifests, namespace: namespace.value, nodes: nodes.value });
  verdict.ariaBusy = "true";
  const options = {
    namespace: namespace.value.trim() || undefined,
    nodes: nodes.value.trim() ? Number(nodes.value) : undefined,
  };
  checker.ask({ state, manifests, options });
}

/**
 * @param {Example} example
 * @param {Draft} draft
 */
function open(example, draft) {
  editors.state.text = draft.state;
  editors.manifests.text = draft.manifests;
  namespace.value = draft.namespace;
  nodes.value = draft.nodes;
  report.replaceChildren();
  check(example);
}

/** @param {Example[]} examples */
function start(examples) {
  const [first] = examples;
  if (!first) return;
  let current = first;

  for (const { id, title } of examples) {
    const radio = Object.assign(el("input", ""), { type: "radio", name: "example", id: `example-${id}` });
    radio.addEventListener("change", () => {
      history.replaceState(null, "", `#${id}`);
      follow();
    });
    byId("examples", HTMLElement).append(el("label", "", radio, title));
  }
  const follow = () => {
    current = examples.find(({ id }) => location.hash === `#${id}`) ?? first;
    byId(`example-${current.id}`, HTMLInputElement).checked = true;
    open(current, draftOf(current));
  };
  addEventListener("hashchange", follow);
  document.querySelector("main")?.addEventListener("input", () => check(current));
  reset.addEventListener("click", () => {
    open(current, current.original);
    // The button is disabled now, and would take the keyboard's place with it.
    byId(`example-${current.id}`, HTMLInputElement).focus();
  });
  follow();
}

loadExamples().then(start, (error) => {
  show({ error: { message: `the examples did not load: ${error.message}`, origin: null } });
});
