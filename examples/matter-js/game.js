// Twenty tilted boxes fall on a floor, and the player pushes the first.
import Matter from "matter-js";

const { Bodies, Body, Composite, Engine } = Matter;

export function init({ seed }) {
  const random = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const engine = Engine.create();
  const box = (_, level) => Bodies.rectangle(320 + random() * 160, 540 - level * 60, 40, 40, { angle: random() * 3 });
  const boxes = Array.from({ length: 20 }, box);
  Composite.add(engine.world, [Bodies.rectangle(400, 600, 8000, 40, { isStatic: true }), ...boxes]);
  return { engine, boxes };
}

export function step({ engine, boxes }, input) {
  Body.applyForce(boxes[0], boxes[0].position, { x: input.push * 0.002, y: 0 });
  Engine.update(engine, 1000 / 60);
}

export const state = ({ boxes }) => ({ bodies: boxes.map(({ id, position, angle }) => ({ id, ...position, angle })) });
