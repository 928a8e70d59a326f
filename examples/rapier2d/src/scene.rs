//! Twenty tilted boxes fall on a floor, and the player pushes the first.

use rapier2d::prelude::*;

#[derive(Default)]
pub struct Scene {
    boxes: Vec<RigidBodyHandle>,
    bodies: RigidBodySet,
    colliders: ColliderSet,
    pipeline: PhysicsPipeline,
    islands: IslandManager,
    broad_phase: DefaultBroadPhase,
    narrow_phase: NarrowPhase,
    impulse_joints: ImpulseJointSet,
    multibody_joints: MultibodyJointSet,
    ccd: CCDSolver,
}

impl Scene {
    pub fn new(mut seed: u32) -> Self {
        let mut random = || {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (seed >> 8) as f32 / 16_777_216.0
        };
        let mut scene = Self::default();
        scene.colliders.insert(ColliderBuilder::cuboid(100.0, 0.1));
        for level in 1..=20 {
            let place = vector![random() * 4.0 - 2.0, level as f32 * 1.5];
            let body = RigidBodyBuilder::dynamic().translation(place).rotation(random() * 3.0);
            let body = scene.bodies.insert(body);
            let shape = ColliderBuilder::cuboid(0.5, 0.5);
            scene.colliders.insert_with_parent(shape, body, &mut scene.bodies);
            scene.boxes.push(body);
        }
        scene
    }

    pub fn advance(&mut self, push: f32) {
        self.bodies[self.boxes[0]].apply_impulse(vector![push * 0.1, 0.0], true);
        self.pipeline.step(
            &vector![0.0, -9.81],
            &IntegrationParameters::default(),
            &mut self.islands,
            &mut self.broad_phase,
            &mut self.narrow_phase,
            &mut self.bodies,
            &mut self.colliders,
            &mut self.impulse_joints,
            &mut self.multibody_joints,
            &mut self.ccd,
            None,
            &(),
            &(),
        );
    }

    pub fn poses(&self) -> impl Iterator<Item = &Isometry<f32>> {
        self.boxes.iter().map(|&body| self.bodies[body].position())
    }
}
