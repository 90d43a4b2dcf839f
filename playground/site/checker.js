// Puts questions to the worker, one at a time, and answers only the latest.

/** @import { Options, Outcome } from "./pkg/stint_policy.js" */
/** @typedef {{state: string, manifests: string, options: Options}} Question */

export class Checker {
  #answer;
  /** @type {Worker | undefined} */
  #worker;
  /** @type {Question | undefined} */
  #waiting;
  #busy = false;

  /** @param {(outcome: Outcome) => void} answer */
  constructor(answer) {
    this.#answer = answer;
  }

  /** @param {Question} question */
  ask(question) {
    this.#waiting = this.#busy ? question : undefined;
    if (this.#busy) return;
    this.#busy = true;
    this.#worker ??= this.#start();
    this.#worker.postMessage(question);
  }

  #start() {
    const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    worker.addEventListener("message", ({ data }) => this.#finish(data));
    worker.addEventListener("error", (event) => {
      // After a trap the module's memory cannot be trusted, so the next question gets a new worker.
      event.preventDefault();
      worker.terminate();
      this.#worker = undefined;
      const message = `the policy failed: ${event.message || "its files did not load"}`;
      this.#finish({ error: { message, origin: null } });
    });
    return worker;
  }

  /** @param {Outcome} outcome */
  #finish(outcome) {
    this.#busy = false;
    if (this.#waiting) this.ask(this.#waiting);
    else this.#answer(outcome);
  }
}
