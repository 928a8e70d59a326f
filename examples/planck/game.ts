// Twenty tilted boxes fall on a floor, and the player pushes the first.
import { type Body, Box, Edge, World } from "planck";

type Game = { world: World; boxes: Body[] };

export function init({ seed }: { seed: number }): Game {
  const random = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const world = new World({ gravity: { x: 0, y: -10 } });
  world.createBody().createFixture(new Edge({ x: -100, y: 0 }, { x: 100, y: 0 }));
  const boxes = Array.from({ length: 20 }, (_, level) => {
    const box = world.createDynamicBody({ x: random() * 4 - 2, y: 1 + level * 1.5 }, random() * 3);
    box.createFixture(new Box(0.5, 0.5), { density: 1, friction: 0.3 });
    return box;
  });
  return { world, boxes };
}

export function step({ world, boxes }: Game, input: { push: number }): void {
  boxes[0].applyForceToCenter({ x: input.push * 10, y: 0 }, true);
  world.step(1 / 60);
}

export const state = ({ boxes }: Game) => ({ bodies: boxes.map((box) => ({ ...box.getPosition(), angle: box.getAngle() })) });
