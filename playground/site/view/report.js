// The whole report: manifests, then quotas, then pools.

import { capped, count, el, link } from "../dom.js";
import { note } from "./parts.js";
import { drawPool } from "./pool.js";
import { drawQuota } from "./quota.js";

/** @import { Manifest, Origin, Report } from "../pkg/stint_policy.js" */

const MANIFESTS_SHOWN = 30;
const RULES_SHOWN = 8;

/**
 * @param {Report} report
 * @param {(origin: Origin) => void} goTo
 */
export function drawReport({ manifests, quotas, pools, warnings }, goTo) {
  // In a long list, a refusal must not hide behind the button for more.
  const listed =
    manifests.length > MANIFESTS_SHOWN ? firstThose(manifests, ({ refusal }) => refusal !== null) : manifests;
  const rules = firstThose([...quotas, ...pools], ({ involved }) => involved);
  return [
    el("ul", "manifests", ...capped(listed, MANIFESTS_SHOWN, (manifest) => drawManifest(manifest, goTo))),
    el("ul", "warnings", ...capped(warnings, RULES_SHOWN, (text) => el("li", "", note("warning", text)))),
    el("ul", "rules", ...capped(rules, RULES_SHOWN, (it) => ("kind" in it ? drawPool(it) : drawQuota(it)))),
  ];
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => boolean} test
 */
function firstThose(items, test) {
  return [...items.filter(test), ...items.filter((item) => !test(item))];
}

/**
 * @param {Manifest} manifest
 * @param {(origin: Origin) => void} goTo
 */
function drawManifest(manifest, goTo) {
  const { kind, namespace, name, operation, verdict, pods, refusal, filled, warnings } = manifest;
  const short = pods && pods.admitted < pods.wanted ? `${pods.admitted} of ` : "";
  const change = pods ? `${operation}, ${short}${count(pods.wanted, "pod")}` : operation;
  // A patch first makes the map that a value goes into.
  const values = filled.filter(({ value }) => JSON.stringify(value) !== "{}");
  return el(
    "li",
    "manifest",
    el("span", `badge ${verdict}`, verdict),
    el(
      "p",
      "",
      `${kind} `,
      el("b", "", namespace ? `${namespace}/${name}` : name),
      " ",
      el("span", "change", change),
    ),
    link(`line ${manifest.line}`, () => goTo(manifest)),
    refusal && note("refused", refusal.message),
    ...values.map(({ kind: whose, path, value }) => {
      const field = path.slice(1).replaceAll("/", ".").replaceAll("~1", "/").replaceAll("~0", "~");
      return note("filled", `${field}${whose === kind ? "" : ` in ${whose}`} = ${JSON.stringify(value)}`);
    }),
    ...warnings.map((text) => note("warning", text)),
  );
}
