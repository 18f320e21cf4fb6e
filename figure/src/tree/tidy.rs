//! A tidy tree for boxes of any size, growing from left to right.
//!
//! This is the algorithm of A. van der Ploeg, "Drawing non-layered tidy trees in linear time"
//! (2014). Nodes come in preorder, so its two walks are a backward and a forward loop, and no
//! depth of tree can overflow the stack.

use crate::geometry::{Point, Rect, point};

/// A box to place. The first is the root; the rest follow in preorder.
#[derive(Clone, Copy, Debug)]
pub struct TidyNode {
    /// Ignored for the root.
    pub parent: usize,
    pub size: Point,
}

/// Places every box against its parent's right side, with each parent midway between its first
/// and last child. The root's left side is centred on the origin. Margins belong in the sizes.
pub fn tidy(nodes: &[TidyNode]) -> Vec<Rect> {
    let mut walk = Walk::new(nodes);
    for node in (0..nodes.len()).rev() {
        walk.stack_children(node);
    }
    let mut placed: Vec<Rect> = Vec::with_capacity(nodes.len());
    for (index, node) in nodes.iter().enumerate() {
        let (left, middle) = match index {
            0 => (0.0, 0.0),
            _ => (
                placed[node.parent].max.x,
                walk.slots[node.parent].offset + walk.slots[index].offset,
            ),
        };
        walk.slots[index].offset = middle;
        placed.push(Rect::new(
            point(left, middle - node.size.y / 2.0),
            node.size,
        ));
    }
    placed
}

const UPPER: usize = 0;
const LOWER: usize = 1;

/// A node, and how far its middle is below the middle of another.
#[derive(Clone, Copy)]
struct Link {
    node: usize,
    offset: f64,
}

impl Link {
    fn moved(self, by: f64) -> Link {
        Link {
            offset: self.offset + by,
            ..self
        }
    }
}

struct Slot {
    right: f64,
    half_height: f64,
    /// From the parent's middle to this node's.
    offset: f64,
    first_child: Option<usize>,
    next_sibling: Option<usize>,
    /// Where the upper and the lower contour go on: to a child, or by a thread to another subtree.
    next: [Option<Link>; 2],
    /// Where the two contours of this subtree end.
    last: [Link; 2],
}

struct Walk {
    slots: Vec<Slot>,
    children: Vec<usize>,
    /// The children that show on the lower contour, as (rank, reach to the right), nearest last.
    exposed: Vec<(usize, f64)>,
    /// Second differences of the shifts that space small subtrees evenly between large ones.
    spread: Vec<(f64, f64)>,
}

impl Walk {
    fn new(nodes: &[TidyNode]) -> Walk {
        let mut slots: Vec<Slot> = Vec::with_capacity(nodes.len());
        for (index, node) in nodes.iter().enumerate() {
            let left = if index == 0 {
                0.0
            } else {
                slots[node.parent].right
            };
            slots.push(Slot {
                right: left + node.size.x,
                half_height: node.size.y / 2.0,
                offset: 0.0,
                first_child: None,
                next_sibling: None,
                next: [None; 2],
                last: [Link {
                    node: index,
                    offset: 0.0,
                }; 2],
            });
        }
        for (index, node) in nodes.iter().enumerate().skip(1).rev() {
            slots[index].next_sibling = slots[node.parent].first_child.replace(index);
        }
        Walk {
            slots,
            children: Vec::new(),
            exposed: Vec::new(),
            spread: Vec::new(),
        }
    }

    /// Puts each finished child subtree as close below the earlier ones as it fits.
    fn stack_children(&mut self, parent: usize) {
        let Some(first) = self.slots[parent].first_child else {
            return;
        };
        self.children.clear();
        self.children
            .extend(std::iter::successors(Some(first), |&child| {
                self.slots[child].next_sibling
            }));
        self.spread.clear();
        self.spread.resize(self.children.len(), (0.0, 0.0));
        self.exposed.clear();

        // Until the parent is centred, offsets count from the first child.
        let mut last = self.slots[first].last;
        for rank in 0..self.children.len() {
            if rank > 0 {
                self.separate(rank, &mut last);
            }
            let reach = self.slots[self.slots[self.children[rank]].last[LOWER].node].right;
            while self
                .exposed
                .pop_if(|&mut (_, hidden)| hidden <= reach)
                .is_some()
            {}
            self.exposed.push((rank, reach));
        }

        let final_child = self.children[self.children.len() - 1];
        let middle = self.slots[final_child].offset / 2.0;
        let (mut slope, mut shift) = (0.0, 0.0);
        for (&child, &(bend, jump)) in self.children.iter().zip(&self.spread) {
            slope += bend;
            shift += slope + jump;
            self.slots[child].offset += shift - middle;
        }
        let slot = &mut self.slots[parent];
        slot.next = [
            Some(Link {
                node: first,
                offset: -middle,
            }),
            Some(Link {
                node: final_child,
                offset: middle,
            }),
        ];
        slot.last = last.map(|link| link.moved(-middle));
    }

    /// Walks along the lower contour of the earlier children and the upper contour of this one.
    /// `last` holds the ends of the contours of all the children so far.
    fn separate(&mut self, rank: usize, last: &mut [Link; 2]) {
        let (previous, child) = (self.children[rank - 1], self.children[rank]);
        let mut offset = self.slots[previous].offset;
        let mut above = Some(Link {
            node: previous,
            offset,
        });
        let mut below = Some(Link {
            node: child,
            offset: 0.0,
        });
        let mut owner = self.exposed.len() - 1;
        while let (Some(upper), Some(lower)) = (above, below) {
            let (high, low) = (&self.slots[upper.node], &self.slots[lower.node]);
            while high.right > self.exposed[owner].1 {
                owner -= 1;
            }
            let overlap =
                upper.offset + high.half_height - (offset + lower.offset - low.half_height);
            if overlap > 0.0 {
                offset += overlap;
                let pusher = self.exposed[owner].0;
                if pusher + 1 < rank {
                    let share = overlap / (rank - pusher) as f64;
                    self.spread[pusher + 1].0 += share;
                    self.spread[rank].0 -= share;
                    self.spread[rank].1 -= overlap - share;
                }
            }
            if high.right <= low.right {
                above = high.next[LOWER].map(|next| next.moved(upper.offset));
            }
            if high.right >= low.right {
                below = low.next[UPPER].map(|next| next.moved(lower.offset));
            }
        }
        self.slots[child].offset = offset;

        let own = self.slots[child].last.map(|link| link.moved(offset));
        if let Some(rest) = below {
            self.slots[last[UPPER].node].next[UPPER] =
                Some(rest.moved(offset - last[UPPER].offset));
            last[UPPER] = own[UPPER];
        }
        match above {
            Some(rest) => {
                self.slots[own[LOWER].node].next[LOWER] = Some(rest.moved(-own[LOWER].offset))
            }
            None => last[LOWER] = own[LOWER],
        }
    }
}
