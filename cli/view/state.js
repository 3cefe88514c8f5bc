// What is in the picture, and how much of it is unfolded.
"use strict";

const picture = JSON.parse(document.getElementById("picture").textContent);
const isTree = picture.subject !== "modules";
const UNFOLDED_AT_ONCE = 8;

const byId = new Map(picture.nodes.map((node, number) => [node.id, Object.assign(node, { number, uses: [], users: [] })]));
for (const arrow of picture.arrows) {
  Object.assign(arrow, { user: byId.get(arrow.source), used: byId.get(arrow.target) });
  arrow.user.uses.push(arrow);
  arrow.used.users.push(arrow);
}

const state = {
  threshold: 0.5,
  search: "",
  chosen: null,
  unfolded: new Set(picture.nodes.filter((node) => !node.is_folded)),
};

/** The arrows from a node to the subject. */
function pathOf(node) {
  return isTree && node.uses.length ? [node.uses[0], ...pathOf(node.uses[0].used)] : [];
}

const isSure = (arrow) => arrow.confidence >= state.threshold;
const passes = (node) => pathOf(node).every(isSure);
const isDrawn = (node) => state.unfolded.has(node) && passes(node);
const matches = (node) => `${node.name} ${node.id}`.toLowerCase().includes(state.search);

/** The folded users of a node. Without a node, the folded subjects. */
function foldedUsers(node) {
  const users = node ? node.users.map((arrow) => arrow.user) : picture.nodes.filter((each) => each.layer === 0);
  return users.filter((user) => !state.unfolded.has(user) && passes(user));
}

function unfold(node) {
  for (const user of foldedUsers(node).slice(0, UNFOLDED_AT_ONCE)) state.unfolded.add(user);
}

function reveal(node) {
  for (const each of [node, ...pathOf(node).map((arrow) => arrow.used)]) state.unfolded.add(each);
}

function lookOf(node) {
  if (node.breaks.length) return "break";
  if (isTree && node.layer === 0) return "subject";
  return { test: "test", "entry point": "entry" }[node.role] ?? "plain";
}

const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
