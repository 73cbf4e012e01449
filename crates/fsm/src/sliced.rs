//! The engine: a table look-up for 32 pixels at once.
//!
//! The states of 32 pixels are held as one word for each bit of the state's number. Whatever a
//! table says about a state and an input is then a truth table over those words and the input's
//! two. Truth tables are constants, so the compiler folds each look-up into a few bit operations.

/// A yes or no for each of 32 states and 4 inputs, in bit `4 * state + input`.
pub(crate) type Truth = u128;

/// The [`Truth`] of an expression in a state's number, below `$states`, and an input's column.
macro_rules! truth {
    ($states:expr, |$state:pat_param, $input:pat_param| $holds:expr) => {{
        let (mut truth, mut entry): ($crate::sliced::Truth, usize) = (0, 0);
        while entry < 4 * $states {
            let ($state, $input) = (entry / 4, entry % 4);
            truth |= ($holds as $crate::sliced::Truth) << entry;
            entry += 1;
        }
        truth
    }};
}

/// The [`Truth`] of each bit of the next state, from an expression for that state.
macro_rules! transitions {
    ($states:expr, $bits:expr, |$state:pat_param, $input:pat_param| $next:expr) => {{
        let (mut truths, mut bit) = ([0; $bits], 0);
        while bit < $bits {
            truths[bit] =
                $crate::sliced::truth!($states, |$state, $input| $next as usize >> bit & 1);
            bit += 1;
        }
        truths
    }};
}
pub(crate) use {transitions, truth};

/// A number of up to five bits for each of 32 pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Sliced<const BITS: usize>(pub [u32; BITS]);

impl<const BITS: usize> Default for Sliced<BITS> {
    fn default() -> Self {
        Self([0; BITS])
    }
}

/// Defines each look-up as a choice, by one more variable, between two of the kind before.
macro_rules! look_ups {
    ($($name:ident = $half:ident by $variable:literal;)*) => {$(
        #[inline(always)]
        fn $name(truth: Truth, variables: &[u32; 7]) -> u32 {
            let (clear, set) = ($half(truth, variables), $half(truth >> (1 << $variable), variables));
            clear ^ (variables[$variable] & (clear ^ set))
        }
    )*};
}
look_ups! {
    among_2 = first_entry by 0;
    among_4 = among_2 by 1;
    among_8 = among_4 by 2;
    among_16 = among_8 by 3;
    among_32 = among_16 by 4;
    among_64 = among_32 by 5;
    among_128 = among_64 by 6;
}

#[inline(always)]
fn first_entry(truth: Truth, _: &[u32; 7]) -> u32 {
    (truth as u32 & 1).wrapping_neg()
}

impl<const BITS: usize> Sliced<BITS> {
    /// The pixels for which `truth` holds, given the input's high and low bit.
    #[inline(always)]
    pub fn look_up(&self, truth: Truth, (high, low): (u32, u32)) -> u32 {
        let mut variables = [low, high, 0, 0, 0, 0, 0];
        variables[2..2 + BITS].copy_from_slice(&self.0);
        among_128(truth, &variables)
    }

    /// Moves every pixel to its next state.
    #[inline(always)]
    pub fn advance(&mut self, transitions: [Truth; BITS], input: (u32, u32)) {
        let before = *self;
        // Written out, because a loop that is not unrolled would keep the tables from folding.
        macro_rules! bits {
            ($($bit:literal)*) => {$(
                if let Some(word) = self.0.get_mut($bit) {
                    *word = before.look_up(transitions[$bit % BITS], input);
                }
            )*};
        }
        bits!(0 1 2 3 4);
    }

    /// The pixels whose number is not zero.
    #[inline(always)]
    pub fn nonzero(&self) -> u32 {
        self.0.iter().fold(0, |any, word| any | word)
    }

    /// The pixels whose number is `number`.
    #[inline(always)]
    pub fn equal_to(&self, number: usize) -> u32 {
        let agreeing =
            |(bit, &word): (usize, &u32)| if number >> bit & 1 == 1 { word } else { !word };
        self.0.iter().enumerate().map(agreeing).fold(u32::MAX, |all, word| all & word)
    }

    /// The number of pixel `lane`.
    #[inline]
    pub fn get(&self, lane: usize) -> usize {
        assert!(lane < 32, "a word has no pixel {lane}");
        self.0.iter().rev().fold(0, |number, word| number << 1 | (word >> lane & 1) as usize)
    }

    /// Adds one to the numbers of `pixels`.
    #[inline(always)]
    pub fn increment(&mut self, pixels: u32) {
        let mut carry = pixels;
        for word in &mut self.0 {
            (*word, carry) = (*word ^ carry, *word & carry);
        }
    }

    /// Sets the numbers of `pixels` to zero.
    #[inline(always)]
    pub fn clear(&mut self, pixels: u32) {
        self.0.iter_mut().for_each(|word| *word &= !pixels);
    }
}
