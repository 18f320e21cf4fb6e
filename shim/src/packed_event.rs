//! An event in one word, which a host can keep beside its own.

/// A [shape](crate::Session::shape), and the shape of the write that it links to.
///
/// A read links to its rf and takes its value. A write links to its predecessor in coherence.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct PackedEvent(pub(crate) u64);

/// Shapes leave a word's top four bits free, for a tag.
pub(crate) const TAG_SHIFT: u32 = 60;
pub(crate) const MAX_SHAPES: usize = 1 << (TAG_SHIFT - 32);

impl PackedEvent {
    /// The link of an access whose rf or co is yet to be chosen. Other events ignore their link.
    pub const UNLINKED: u32 = 0;
    /// The link that leaves a shape as its record has it. For an access, that should be INIT.
    pub const AS_RECORDED: u32 = 1;
    pub(crate) const EMPTY: Self = Self(0);

    #[inline]
    pub const fn new(shape: u32, link: u32) -> Self {
        Self((link as u64) << 32 | shape as u64)
    }

    #[inline]
    pub fn shape(self) -> u32 {
        self.0 as u32
    }

    #[inline]
    pub fn link(self) -> u32 {
        (self.0 >> 32) as u32
    }
}
