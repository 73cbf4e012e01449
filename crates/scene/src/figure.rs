//! The outlines of actors, within a box from 0 to 1 on both axes.

/// What an actor looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Figure {
    Walker,
    Bag,
    Car,
    Block,
}

/// What a point of a figure is made of.
#[derive(Clone, Copy)]
pub enum Material {
    /// The actor's own colour.
    Main,
    /// A darker tone of it.
    Trim,
    Skin,
    Dark,
    Glass,
}

/// The angle of a walker's limbs, each from -1 to 1.
#[derive(Clone, Copy, Default)]
pub struct Pose {
    pub stride: f32,
    pub sway: f32,
}

fn in_ellipse(right: f32, down: f32, half_width: f32, half_height: f32) -> bool {
    let (right, down) = (right / half_width, down / half_height);
    right * right + down * down <= 1.0
}

impl Figure {
    /// The material at `x` from the left and `y` from the top, if the figure covers that point.
    #[inline]
    pub fn material(self, x: f32, y: f32, pose: Pose) -> Option<Material> {
        match self {
            Self::Walker => walker(x - 0.5, y, pose),
            Self::Bag => bag((x - 0.5).abs(), y),
            Self::Car => car(x, y),
            Self::Block => Some(Material::Main),
        }
    }
}

fn walker(x: f32, y: f32, pose: Pose) -> Option<Material> {
    const HIP: f32 = 0.56;
    if y >= HIP {
        let spread = 0.13 + 0.22 * pose.stride.abs() * (y - HIP) / (1.0 - HIP);
        let on_leg = (x.abs() - spread).abs() < 0.15;
        return on_leg.then_some(if y > 0.95 { Material::Dark } else { Material::Trim });
    }
    let x = x - 0.2 * pose.sway * (HIP - y) / HIP;
    if in_ellipse(x, y - 0.085, 0.19, 0.09) {
        return Some(if y < 0.06 { Material::Dark } else { Material::Skin });
    }
    let arms = 0.12 * (pose.stride.abs() + pose.sway.abs()).min(1.0) * (y - 0.24) / (HIP - 0.24);
    let covered =
        if y < 0.24 { in_ellipse(x, y - 0.24, 0.38, 0.085) } else { x.abs() < 0.38 + arms };
    covered.then_some(if y > 0.51 && x.abs() > 0.3 { Material::Skin } else { Material::Main })
}

fn bag(from_middle: f32, y: f32) -> Option<Material> {
    if y < 0.18 {
        return (from_middle < 0.22 && (y < 0.08 || from_middle > 0.13)).then_some(Material::Dark);
    }
    let in_corner = from_middle - 0.42 > (y - 0.18).min(1.0 - y);
    let on_strap = (0.2..0.28).contains(&from_middle);
    (!in_corner).then_some(if on_strap { Material::Trim } else { Material::Main })
}

fn car(x: f32, y: f32) -> Option<Material> {
    let from_middle = (x - 0.5).abs();
    if in_ellipse(from_middle - 0.29, y - 0.8, 0.095, 0.2) {
        Some(Material::Dark)
    } else if y < 0.4 {
        let inset = 0.2 + 0.3 * y - (x - 0.46).abs();
        let is_window = inset > 0.03 && y > 0.08 && (x - 0.46).abs() > 0.015;
        (inset > 0.0).then_some(if is_window { Material::Glass } else { Material::Main })
    } else {
        (y < 0.85 && from_middle < 0.45 + (y - 0.4) / 2.0).then_some(if y > 0.74 {
            Material::Trim
        } else {
            Material::Main
        })
    }
}
