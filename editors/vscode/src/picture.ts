/** Draws the stage graph as a page with one SVG. Knows nothing of VS Code but its theme's colours. */
import dagre, { type EdgeLabel, type GraphLabel, type NodeLabel } from "@dagrejs/dagre";

/** As `loom-plan/stageGraph` gives it. */
export interface Stage {
  id: string;
  name: string;
  stageType: string;
  dependencies: string[];
  blocked: boolean;
}

const CHARACTER_WIDTH = 8;
const LONGEST_LINE = 40;
const BOX_HEIGHT = 54;
const PADDING = 16;
const STYLE = `
  svg { display: block; margin: 24px auto; max-width: 100%; height: auto; }
  text { fill: var(--vscode-foreground); font: 13px monospace; text-anchor: middle; }
  .id { font-weight: bold; }
  .name { fill: var(--vscode-descriptionForeground); }
  rect { fill: var(--vscode-editorWidget-background); stroke: var(--vscode-descriptionForeground); }
  .standard rect { stroke: var(--vscode-focusBorder); stroke-width: 2; }
  .blocked rect { stroke: var(--vscode-errorForeground); stroke-dasharray: 6 3; }
  polyline { fill: none; stroke: var(--vscode-descriptionForeground); stroke-width: 1.5; }
  marker { fill: var(--vscode-descriptionForeground); }`;
const ARROWHEAD = `<marker id="head" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto">
  <path d="M0 0 8 4 0 8z"/></marker>`;

export function pictureOf(stages: readonly Stage[]): string {
  const policy = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">`;
  const body = stages.length === 0 ? "<p>No stage of this plan can be read.</p>" : svg(stages);
  const legend = stages.some(({ blocked }) => blocked) ? "<p>A dashed stage is in a cycle or behind one.</p>" : "";
  return `<!DOCTYPE html><html lang="en"><head>${policy}<style>${STYLE}</style></head><body>${body}${legend}</body></html>`;
}

function svg(stages: readonly Stage[]): string {
  const graph = layOut(stages);
  const { width = 0, height = 0 } = graph.graph();
  const arrows = graph.edges().map((edge) => {
    const points = (graph.edge(edge).points ?? []).map(({ x, y }) => [x, y].join());
    return element("polyline", { points: points.join(" "), "marker-end": "url(#head)" });
  });
  const boxes = stages.map((stage, index) => box(stage, graph.node(String(index))));
  const viewBox = [0, 0, width, height].join(" ");
  return element("svg", { width, height, viewBox, "aria-label": "Stage graph" }, ARROWHEAD, ...arrows, ...boxes);
}

/** Nodes are numbered, since ids may be repeated. */
function layOut(stages: readonly Stage[]) {
  const graph = new dagre.graphlib.Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ marginx: 2, marginy: 2, nodesep: 24, ranksep: 40 });
  const nodes = new Map(stages.map(({ id }, index) => [id, String(index)]));
  stages.forEach(({ id, name }, index) => {
    const columns = Math.max(shortened(id).length, shortened(name).length);
    graph.setNode(String(index), { width: columns * CHARACTER_WIDTH + 2 * PADDING, height: BOX_HEIGHT });
  });
  stages.forEach(({ dependencies }, index) => {
    for (const dependency of dependencies.flatMap((id) => nodes.get(id) ?? [])) {
      graph.setEdge(dependency, String(index), {});
    }
  });
  dagre.layout(graph);
  return graph;
}

function box({ id, name, stageType, blocked }: Stage, { x = 0, y = 0, width, height }: NodeLabel): string {
  return element(
    "g",
    { class: blocked ? "blocked" : stageType },
    element("title", {}, escaped(`${id}: ${name} (${stageType})`)),
    element("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 6 }),
    element("text", { x, y: y - 4, class: "id" }, escaped(shortened(id))),
    element("text", { x, y: y + 14, class: "name" }, escaped(shortened(name))),
  );
}

function element(name: string, attributes: Record<string, string | number>, ...children: string[]): string {
  const written = Object.entries(attributes).map(([key, value]) => ` ${key}="${escaped(String(value))}"`);
  return `<${name}${written.join("")}>${children.join("")}</${name}>`;
}

function shortened(text: string): string {
  const characters = Array.from(text);
  return characters.length > LONGEST_LINE ? `${characters.slice(0, LONGEST_LINE - 1).join("")}…` : text;
}

function escaped(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${String(character.charCodeAt(0))};`);
}
