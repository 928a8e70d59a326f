//! The stages of one tick.

use super::actors::{Boss, Enemy, FULL_HEALTH, Kind};
use super::map::{CENTRE, Cell, HEADINGS};
use super::{KILLS_TO_DESCEND, Keys, LAST_FLOOR, Rogue, Walk};

const MOST_ENEMIES: usize = 5;

/// What the stream gave for this tick.
struct Rolls {
    luck: u32,
    whim: u32,
    spot: Cell,
}

impl Rogue {
    pub(super) fn play_tick(&mut self, players: &[Keys]) {
        self.tick += 1;
        let [luck, whim, place] = [(); 3].map(|()| self.rng.draw());
        let spot = Cell { x: 1 + (place & 0xffff) as i32 % 11, y: 1 + (place >> 16) as i32 % 7 };
        let rolls = Rolls { luck, whim, spot };

        if self.heroes.len() == 1 && players.get(1).is_some_and(|keys| *keys != Keys::default()) {
            self.add_hero(self.heroes[0].at, FULL_HEALTH);
        }
        for (hero, keys) in players.iter().enumerate().take(self.heroes.len()) {
            self.move_hero(hero, keys, &rolls);
        }
        self.move_enemies(&rolls);
        for hero in 0..self.heroes.len() {
            if self.boss.as_ref().is_some_and(|boss| boss.strikes(self.heroes[hero].at, self.tick))
            {
                self.wound(hero);
            }
        }
        if self.tick.is_multiple_of(24) && self.enemies.len() < MOST_ENEMIES {
            self.add_enemy(&rolls);
        }
        self.take_stairs();
        if self.tick.is_multiple_of(30) {
            self.style = (self.style + self.style.signum()) / 2;
        }
    }

    fn move_hero(&mut self, index: usize, keys: &Keys, rolls: &Rolls) {
        let mut hero = self.heroes[index].clone();
        if hero.health == 0 {
            return;
        }
        hero.move_wait = hero.move_wait.saturating_sub(1);
        hero.swing_wait = hero.swing_wait.saturating_sub(1);
        let ahead = hero.at.shifted(keys.walk.step());
        if keys.walk != Walk::None && hero.move_wait == 0 && self.is_free(ahead) {
            hero.at = ahead;
            hero.move_wait = 3;
        }
        let swings = keys.attack && hero.swing_wait == 0;
        if swings {
            hero.swing_wait = 5;
        }
        self.heroes[index] = hero;
        if swings {
            let critical = (rolls.luck >> (16 * index) & 0xffff).is_multiple_of(6);
            self.swing(self.heroes[index].at, critical, rolls.spot);
        }
    }

    fn swing(&mut self, from: Cell, critical: bool, spot: Cell) {
        let in_reach = |cell: Cell| cell.distance(from) <= 2;
        let hits_boss = self.boss.as_ref().is_some_and(|boss| in_reach(boss.at));
        if critical && (hits_boss || self.enemies.iter().any(|enemy| in_reach(enemy.at))) {
            self.style += 3;
        }
        let damage = if critical { 5 } else { 2 };
        for enemy in self.enemies.iter_mut().filter(|enemy| in_reach(enemy.at)) {
            enemy.health = enemy.health.saturating_sub(damage);
        }
        let killed = self.enemies.extract_if(.., |enemy| enemy.health == 0).count() as u32;
        self.kills += killed;
        self.score += killed * (10 + self.style.max(0).unsigned_abs());
        if hits_boss {
            self.hit_boss(damage, spot);
        }
    }

    fn hit_boss(&mut self, damage: u32, spot: Cell) {
        let refuge = self.spawn_cell(spot);
        let Some(boss) = &mut self.boss else { return };
        boss.take_hit(damage);
        if boss.health == 0 {
            self.boss = None;
            self.won = true;
            self.score += 500 + 10 * self.heroes.iter().map(|hero| hero.health).sum::<u32>();
        } else if boss.hits.is_multiple_of(2) {
            boss.at = refuge;
        }
    }

    /// The nearest hero with health: their distance, and their index.
    fn prey(&self, from: Cell) -> Option<(i32, usize)> {
        let standing = self.heroes.iter().enumerate().filter(|(_, hero)| hero.health > 0);
        standing.map(|(index, hero)| (hero.at.distance(from), index)).min()
    }

    fn move_enemies(&mut self, rolls: &Rolls) {
        let mut queue: Vec<usize> =
            (0..self.enemies.len()).filter(|&i| self.enemies[i].acts_at(self.tick)).collect();
        queue.sort_by_key(|&i| self.prey(self.enemies[i].at).map(|(distance, _)| distance));
        for index in queue {
            match (self.prey(self.enemies[index].at), self.enemies[index].kind) {
                (None, _) => {}
                (Some((1, hero)), _) => self.wound(hero),
                (Some((_, hero)), Kind::Grunt) => self.chase(index, self.heroes[hero].at),
                (Some(_), Kind::Bat) => self.flutter(index, rolls.whim),
            }
        }
    }

    fn chase(&mut self, index: usize, prey: Cell) {
        let at = self.enemies[index].at;
        let (dx, dy) = (prey.x - at.x, prey.y - at.y);
        let mut steps = [(dx.signum(), 0), (0, dy.signum())];
        if dy.abs() > dx.abs() {
            steps.reverse();
        }
        // With no gap the step leads to the grunt's own cell, which is not free.
        let next = steps.into_iter().map(|step| at.shifted(step)).find(|&cell| self.is_free(cell));
        self.enemies[index].at = next.unwrap_or(at);
    }

    fn flutter(&mut self, index: usize, whim: u32) {
        let Enemy { at, heading, .. } = self.enemies[index];
        let ahead = at.shifted(HEADINGS[heading]);
        if self.is_free(ahead) {
            self.enemies[index].at = ahead;
        } else {
            self.enemies[index].heading = (heading + if whim % 2 == 1 { 1 } else { 3 }) % 4;
        }
    }

    fn wound(&mut self, hero: usize) {
        if let Some(health) = self.heroes[hero].health.checked_sub(1) {
            self.heroes[hero].health = health;
            self.style -= 2;
        }
    }

    fn add_enemy(&mut self, rolls: &Rolls) {
        let is_bat = (rolls.whim >> 8).is_multiple_of(3);
        let (kind, health) = if is_bat { (Kind::Bat, 2) } else { (Kind::Grunt, 2 + self.floor) };
        let heading = (rolls.whim >> 4) as usize % 4;
        self.enemies.push(Enemy { kind, at: self.spawn_cell(rolls.spot), health, heading });
    }

    fn take_stairs(&mut self) {
        let stairs = self.layout().stairs();
        let reached = self.heroes.iter().any(|hero| hero.health > 0 && hero.at == stairs);
        if !reached || self.floor == LAST_FLOOR || self.kills < KILLS_TO_DESCEND {
            return;
        }
        self.floor += 1;
        self.score += 100;
        self.kills = 0;
        self.enemies.clear();
        for hero in std::mem::take(&mut self.heroes) {
            self.add_hero(CENTRE, (hero.health + 4).min(FULL_HEALTH));
        }
        if self.floor == LAST_FLOOR {
            self.boss = Some(Boss::new(self.spawn_cell(self.layout().stairs())));
        }
    }
}
