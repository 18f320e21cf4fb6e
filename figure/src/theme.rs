//! Colours. A scene names the role of each shape, so one scene serves both themes.

/// The role of a colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Ink {
    /// Behind the tree.
    Canvas,
    /// Inside a box.
    Paper,
    Border,
    Text,
    Muted,
    /// Behind an event's label.
    Event,
    /// Behind the summary of a collapsed subtree.
    Subtree,
    Po,
    Rf,
    Co,
    Fr,
    Sw,
    Hb,
    Extension,
    ExtensionTint,
    Revisit,
    RevisitTint,
    Complete,
    CompleteTint,
    Blocked,
    BlockedTint,
    Error,
    ErrorTint,
    Selection,
    SelectionTint,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Theme {
    #[default]
    Light,
    Dark,
}

impl Theme {
    /// Red, green and blue, in sRGB.
    pub fn color(self, ink: Ink) -> [u8; 3] {
        let (light, dark): (u32, u32) = match ink {
            Ink::Canvas => (0xf6f7f9, 0x14171c),
            Ink::Paper => (0xffffff, 0x1f242c),
            Ink::Border => (0xb9c1cc, 0x4a5361),
            Ink::Text => (0x1b2330, 0xe8ecf2),
            Ink::Muted => (0x626d7c, 0x9aa5b4),
            Ink::Event => (0xedf0f4, 0x2e3540),
            Ink::Subtree => (0xe3e7ee, 0x2a303a),
            Ink::Po => (0x707b8a, 0x8793a3),
            Ink::Rf => (0x12904a, 0x46cf7f),
            Ink::Co => (0xe07100, 0xffa23e),
            Ink::Fr => (0x9a4a2a, 0xe0a088),
            Ink::Sw => (0x9a2fc4, 0xdb92f7),
            Ink::Hb => (0x0a7ea4, 0x5cc8ec),
            Ink::Extension => (0x2468d8, 0x69a5ff),
            Ink::ExtensionTint => (0xdeebff, 0x1f375a),
            Ink::Revisit => (0xcf2a86, 0xff7cc0),
            Ink::RevisitTint => (0xfde2f0, 0x4d2440),
            Ink::Complete => (0x0b7568, 0x4fd6c0),
            Ink::CompleteTint => (0xd8f3ed, 0x173f3c),
            Ink::Blocked => (0x876200, 0xe9c64f),
            Ink::BlockedTint => (0xfcf0c5, 0x433a19),
            Ink::Error => (0xc61f24, 0xff8580),
            Ink::ErrorTint => (0xfde0df, 0x532426),
            Ink::Selection => (0x7446e0, 0xb79cff),
            Ink::SelectionTint => (0xe9e0ff, 0x372d5c),
        };
        let [_, red, green, blue] = if self == Theme::Light { light } else { dark }.to_be_bytes();
        [red, green, blue]
    }
}
