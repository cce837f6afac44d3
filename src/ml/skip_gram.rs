//! Skip-gram with negative sampling (Mikolov et al., 2013). Training is single-threaded so that it
//! is deterministic. The pairs of one window share their negative samples (Ji et al., 2016).

use rand::RngExt;
use wide::f32x8;

use crate::linalg::dense::{DenseMatrix, LANES, sum_lanes};
use crate::linalg::simd_math::sigmoid;
use crate::util::random::Rng;

const NEGATIVE_SAMPLE_COUNT: usize = 5;
/// Logits are clamped to ± this, where the sigmoid is saturated.
const MAX_SCORE: f32 = 8.0;

/// Item embeddings in which items that co-occur in sequences are close.
pub struct SkipGram {
    pub vectors: DenseMatrix,
    contexts: DenseMatrix,
    /// The table for negative sampling: items in proportion to their frequency to the power 3/4.
    noise_table: Vec<u32>,
    window: u32,
}

impl SkipGram {
    pub fn new(frequencies: &[f64], dimensions: usize, window: u32, rng: &mut Rng) -> Self {
        const NOISE_ENTRIES_PER_ITEM: f64 = 8.0;
        let count = frequencies.len();
        let weights = frequencies.iter().map(|frequency| (frequency * frequency.sqrt()).sqrt());
        let scale = NOISE_ENTRIES_PER_ITEM * count as f64 / weights.clone().sum::<f64>();
        let (mut noise_table, mut cumulative_weight) = (Vec::new(), 0.0);
        for (item, weight) in (0..).zip(weights) {
            cumulative_weight += weight * scale;
            noise_table.resize(cumulative_weight.round() as usize, item);
        }
        let initial_value = |_, _| (rng.random::<f32>() - 0.5) / dimensions as f32;
        let vectors = DenseMatrix::from_fn(count, dimensions, initial_value);
        Self { vectors, contexts: DenseMatrix::zeros(count, dimensions), noise_table, window }
    }

    /// Takes one gradient ascent step for each pair of items within a window of `sequence`.
    pub fn train_sequence(&mut self, sequence: &[u32], learning_rate: f32, rng: &mut Rng) {
        let mut scratch =
            vec![[f32x8::ZERO; NEGATIVE_SAMPLE_COUNT + 1]; 2 * self.vectors.padded_width() / LANES];
        for (index, &centre) in sequence.iter().enumerate() {
            let (mut targets, mut rates) = ([centre; NEGATIVE_SAMPLE_COUNT + 1], [0.0; LANES]);
            rates[0] = learning_rate;
            for (target, target_rate) in targets.iter_mut().zip(&mut rates).skip(1) {
                *target =
                    self.noise_table[rng.random_range(0..self.noise_table.len() as u32) as usize];
                *target_rate = if *target == centre { 0.0 } else { learning_rate };
            }
            let radius = rng.random_range(1..=self.window) as usize;
            let preceding = &sequence[index.saturating_sub(radius)..index];
            let window = preceding.iter().chain(sequence[index + 1..].iter().take(radius));
            self.train_window(window.copied(), targets, rates.into(), &mut scratch);
        }
    }

    /// Trains the items of `window` with `targets[0]` as the positive sample and the other targets
    /// as negative samples. `scratch` holds a copy of the targets' vectors, followed by their
    /// updates.
    fn train_window(
        &mut self,
        window: impl Iterator<Item = u32>,
        targets: [u32; NEGATIVE_SAMPLE_COUNT + 1],
        rates: f32x8,
        scratch: &mut [[f32x8; NEGATIVE_SAMPLE_COUNT + 1]],
    ) {
        let (target_vectors, deltas) = scratch.split_at_mut(self.vectors.padded_width() / LANES);
        for (row, &target) in targets.iter().enumerate() {
            let vectors = self.contexts.row_vectors(target as usize);
            vectors
                .iter()
                .enumerate()
                .for_each(|(index, &vector)| target_vectors[index][row] = vector);
        }
        deltas.fill([f32x8::ZERO; NEGATIVE_SAMPLE_COUNT + 1]);
        let labels = f32x8::from([1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
        for item in window {
            let embedding = self.vectors.row_vectors_mut(item as usize);
            let mut sums = [f32x8::ZERO; NEGATIVE_SAMPLE_COUNT + 1];
            for (&embedding, target_vectors) in embedding.iter().zip(&*target_vectors) {
                sums.iter_mut()
                    .zip(target_vectors)
                    .for_each(|(sum, &target_vector)| *sum += embedding * target_vector);
            }
            let mut scores = [0.0; LANES];
            scores.iter_mut().zip(sums).for_each(|(score, sum)| *score = sum_lanes(sum));
            let scores =
                f32x8::from(scores).fast_min(MAX_SCORE.into()).fast_max((-MAX_SCORE).into());
            let steps = ((labels - sigmoid(scores)) * rates).to_array();
            for ((embedding, target_vectors), deltas) in
                embedding.iter_mut().zip(&*target_vectors).zip(&mut *deltas)
            {
                let previous = *embedding;
                for ((&target_vector, delta), step) in target_vectors.iter().zip(deltas).zip(steps)
                {
                    *embedding += target_vector * step;
                    *delta += previous * step;
                }
            }
        }
        for (row, &target) in targets.iter().enumerate() {
            let vectors = self.contexts.row_vectors_mut(target as usize);
            vectors.iter_mut().zip(&*deltas).for_each(|(vector, delta)| *vector += delta[row]);
        }
    }
}
