// Box2D as Emscripten builds it. The package fetches its own wasm file, as it does in a browser.
import loadBox2D from "box2d-wasm";

const { b2BodyDef, b2PolygonShape, b2Vec2, b2World, b2_dynamicBody, destroy } = await loadBox2D();

/** @typedef {{ world: Box2D.b2World, boxes: Box2D.b2Body[], push: Box2D.b2Vec2 }} Game */

/** @type {(world: Box2D.b2World, x: number, y: number, halfWidth: number, density: number) => Box2D.b2Body} */
function addBox(world, x, y, halfWidth, density) {
  const [definition, shape] = [new b2BodyDef(), new b2PolygonShape()];
  if (density > 0) definition.type = b2_dynamicBody;
  definition.position.Set(x, y);
  shape.SetAsBox(halfWidth, 0.5);
  const body = world.CreateBody(definition);
  body.CreateFixture(shape, density);
  [definition, shape].forEach(destroy);
  return body;
}

/** The world of the last game, whose memory no collector frees. @type {Box2D.b2World | undefined} */
let last;

/** @type {(setup: { seed: number }) => Game} */
export function init({ seed }) {
  if (last) destroy(last);
  const world = (last = new b2World(new b2Vec2(0, -10)));
  addBox(world, 0, -0.5, 40, 0);
  const boxes = Array.from({ length: 12 }, (_, at) => addBox(world, ((seed >>> at) % 7) / 10, 1 + 1.2 * at, 0.5, 1));
  return { world, boxes, push: new b2Vec2() };
}

/** @type {(game: Game, input: { push: number }) => void} */
export function step({ world, boxes, push }, input) {
  push.Set(30 * input.push, 0);
  boxes[0].ApplyForceToCenter(push, true);
  world.Step(1 / 60, 8, 3);
}

/** @param {Game} game */
export const state = ({ boxes }) => ({ boxes: boxes.map((box) => ({ x: box.GetPosition().x, y: box.GetPosition().y, angle: box.GetAngle() })) });
