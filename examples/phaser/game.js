// A Phaser scene with arcade physics. `dom = true` gives it a document, a canvas and frames.
import Phaser from "phaser";

/** @typedef {{ run: -1 | 0 | 1, jump: boolean }} Input */

class Level extends Phaser.Scene {
  score = 0;
  /** @type {Input} */
  held = { run: 0, jump: false };

  /** @param {{ seed: number }} setup */
  create({ seed }) {
    const random = new Phaser.Math.RandomDataGenerator([`${seed}`]);
    const ledges = this.physics.add.staticGroup([this.add.rectangle(240, 310, 480, 20, 0x447744), this.add.rectangle(340, 220, 160, 16, 0x447744)]);
    this.hero = this.physics.add.existing(this.add.rectangle(60, 260, 20, 28, 0xffcc66));
    this.hero.body.setCollideWorldBounds(true);
    this.coins = this.physics.add.group({ bounceY: 0.6, bounceX: 1, collideWorldBounds: true });
    for (let made = 0; made < 6; made++) {
      const coin = this.add.rectangle(random.between(20, 460), random.between(0, 120), 10, 10, 0x66ccff);
      this.coins.add(coin);
      coin.body.setVelocityX(random.between(-60, 60));
    }
    this.tally = this.add.text(8, 8, "0");
    this.physics.add.collider([this.hero, this.coins], ledges);
    this.physics.add.overlap(this.hero, this.coins, (_, coin) => {
      coin.destroy();
      this.tally.setText(`${++this.score}`);
    });
    this.game.events.emit("level", this);
  }

  update() {
    const { body } = this.hero;
    body.setVelocityX(160 * this.held.run);
    if (this.held.jump && body.blocked.down) body.setVelocityY(-380);
  }
}

/** @type {(setup: { seed: number }) => Promise<Level>} */
export function init(setup) {
  const game = new Phaser.Game({ width: 480, height: 320, physics: { default: "arcade", arcade: { gravity: { x: 0, y: 600 } } } });
  game.scene.add("level", Level, true, setup);
  return new Promise((resolve) => game.events.once("level", resolve));
}

/** The tick's animation frame follows this call, and Phaser steps in it.
 * @type {(level: Level, input: Input) => void} */
export function step(level, input) {
  level.held = input;
}

/** @param {Level} level */
export function state({ score, hero, coins }) {
  const motion = (/** @type {any} */ { body: { x, y, velocity } }) => ({ x, y, dx: velocity.x, dy: velocity.y });
  return { score, hero: motion(hero), coins: coins.getChildren().map(motion) };
}

/** @param {Level} level */
export const over = (level) => level.coins.getLength() === 0;
