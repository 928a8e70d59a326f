// Twenty tilted boxes fall on a floor, and the player pushes the first.
import RAPIER from "@dimforge/rapier2d-deterministic-compat";

const loading = RAPIER.init();

export async function init({ seed }) {
  await loading;
  const random = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const world = new RAPIER.World({ x: 0, y: -9.81 });
  world.createCollider(RAPIER.ColliderDesc.cuboid(100, 0.1));
  const boxes = Array.from({ length: 20 }, (_, level) => {
    const start = RAPIER.RigidBodyDesc.dynamic().setTranslation(random() * 4 - 2, 1 + level * 1.5);
    const box = world.createRigidBody(start.setRotation(random() * 3));
    world.createCollider(RAPIER.ColliderDesc.cuboid(0.5, 0.5), box);
    return box;
  });
  return { world, boxes };
}

export function step({ world, boxes }, input) {
  boxes[0].applyImpulse({ x: input.push * 0.1, y: 0 }, true);
  world.step();
}

export const state = ({ boxes }) => ({ bodies: boxes.map((box) => ({ ...box.translation(), angle: box.rotation() })) });
