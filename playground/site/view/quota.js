// A quota's bars: for each limit, the tenant's usage and each namespace's part of it.

import { capped, el } from "../dom.js";
import { heading, shift } from "./parts.js";

/** @import { Quota, Usage } from "../pkg/stint_policy.js" */

const NAMESPACES_SHOWN = 5;

/** @param {Quota} quota */
export function drawQuota(quota) {
  const all = [...quota.total, ...quota.namespaces.flatMap(({ usage }) => usage)];
  const frees = all.some(({ percentBefore, percentAfter }) => percentAfter < percentBefore);
  const limits = quota.total.map((total, index) => {
    const shares = quota.namespaces.flatMap(({ name, usage }) => {
      const share = usage[index];
      return share ? [{ ...share, name }] : [];
    });
    return drawLimit(total, shares);
  });
  return el("li", "rule quota", heading("ClusterQuota", quota, frees), ...limits);
}

/**
 * @param {Usage} total
 * @param {(Usage & {name: string})[]} shares
 */
function drawLimit(total, shares) {
  // Bars end at the limit, unless usage goes past it.
  const scale = Math.max(100, total.percentBefore, total.percentAfter);
  const over = total.percentAfter > 100 || (total.hard === "0" && total.after !== "0");
  const room = over ? "over the limit" : total.left === "0" ? "full" : `${total.left} left`;
  if (shares.length > NAMESPACES_SHOWN) {
    const changed = (/** @type {Usage} */ share) => Number(share.before !== share.after);
    shares.sort((a, b) => changed(b) - changed(a) || b.percentAfter - a.percentAfter);
  }
  return el(
    "div",
    over ? "limit over" : "limit",
    el(
      "p",
      "total",
      el("code", "", total.resource),
      el(
        "span",
        "figures",
        shift(total.before, total.after),
        ` of ${total.hard} · `,
        el("span", "room", room),
      ),
    ),
    bar(total, scale),
    el(
      "ul",
      "shares",
      ...capped(shares, NAMESPACES_SHOWN, (share) =>
        el("li", "share", el("span", "", share.name), bar(share, scale), shift(share.before, share.after)),
      ),
    ),
  );
}

/**
 * @param {Usage} usage
 * @param {number} scale The percentage that fills the bar.
 */
function bar({ percentBefore, percentAfter }, scale) {
  const part = (/** @type {string} */ state, /** @type {number} */ percent) => {
    const span = el("i", state);
    span.style.width = `${(percent / scale) * 100}%`;
    return percent > 0 && span;
  };
  const track = el(
    "div",
    "bar",
    part("held", Math.min(percentBefore, percentAfter)),
    part(percentAfter > percentBefore ? "taken" : "freed", Math.abs(percentAfter - percentBefore)),
    scale > 100 && part("hard", 100),
  );
  track.role = "img";
  track.ariaLabel = `${percentBefore}% of the limit before, ${percentAfter}% after`;
  return track;
}
