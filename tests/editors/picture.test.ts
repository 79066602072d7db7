/** The stage graph's picture, for plans that are odd. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { pictureOf, type Stage } from "../../editors/vscode/src/picture.ts";

function stage(id: string, dependencies: string[] = [], rest: Partial<Stage> = {}): Stage {
  return { id, name: id, stageType: "standard", dependencies, blocked: false, ...rest };
}

function count(page: string, tag: string): number {
  return page.split(`<${tag} `).length - 1;
}

test("a stage's text stays text", () => {
  const page = pictureOf([stage('"><script>', [], { name: "<img src=x>" })]);
  assert.doesNotMatch(page, /<script|<img/);
  assert.match(page, />&#60;img src=x&#62;</);
});

test("cycles, repeated ids and unknown dependencies are drawn as far as they can be", () => {
  const blocked = { blocked: true };
  const page = pictureOf([stage("a", ["b", "a"], blocked), stage("b", ["a", "gone"], blocked), stage("c"), stage("c")]);
  assert.deepEqual([count(page, "rect"), count(page, "polyline")], [4, 3]);
  assert.match(page, /in a cycle/);
  assert.doesNotMatch(page, /NaN|undefined/);
});

test("a plan without stages says so", () => {
  assert.match(pictureOf([]), /No stage/);
});
