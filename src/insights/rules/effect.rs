//! How a rule's rate differs before and after a day.
//!
//! The chances of one session resemble each other, so a session is the unit of the interval: it is the usual
//! cluster-robust one for a ratio. As in Agresti and Caffo's interval, each side gains one breach and one kept chance,
//! so that "always, then never" still has a width.

/// With fewer sessions than this on a side, there is no interval.
const MIN_SESSIONS: usize = 5;
const Z_95: f64 = 1.96;

/// For each session, its breaches and its chances.
#[derive(Default)]
pub struct Side(pub Vec<(u32, u32)>);

impl Side {
    pub fn broken(&self) -> u32 {
        self.0.iter().map(|(broken, _)| broken).sum()
    }

    pub fn chances(&self) -> u32 {
        self.0.iter().map(|(_, chances)| chances).sum()
    }

    pub fn rate(&self) -> Option<f64> {
        if self.0.is_empty() { None } else { Some(f64::from(self.broken()) / f64::from(self.chances())) }
    }

    /// The adjusted rate, and its variance.
    fn estimate(&self) -> (f64, f64) {
        let chances = f64::from(self.chances() + 2);
        let rate = f64::from(self.broken() + 1) / chances;
        let residual = |&(broken, chances): &(u32, u32)| (f64::from(broken) - rate * f64::from(chances)).powi(2);
        let sessions = self.0.len() as f64 + 2.0;
        let squares: f64 = self.0.iter().chain(&[(1, 1), (0, 1)]).map(residual).sum();
        // Sessions that happen to agree must not make it narrower than independent chances would.
        (rate, (sessions / (sessions - 1.0) * squares / chances.powi(2)).max(rate * (1.0 - rate) / chances))
    }
}

/// The 95% interval of the rate after less the rate before.
pub fn interval(before: &Side, after: &Side) -> Option<(f64, f64)> {
    if before.0.len().min(after.0.len()) < MIN_SESSIONS {
        return None;
    }
    let ((rate_before, variance_before), (rate_after, variance_after)) = (before.estimate(), after.estimate());
    let (change, margin) = (rate_after - rate_before, Z_95 * (variance_before + variance_after).sqrt());
    Some(((change - margin).max(-1.0), (change + margin).min(1.0)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chances_in_few_sessions_tell_less_than_in_many() {
        let side =
            |broken: usize, kept: usize, each: u32| Side([vec![(each, each); broken], vec![(0, each); kept]].concat());
        let percent = |before, after| {
            interval(&before, &after).map(|ends| <[f64; 2]>::from(ends).map(|end| (end * 100.0).round()))
        };
        assert_eq!(percent(side(40, 20, 1), side(20, 40, 1)), Some([-49.0, -15.0]));
        assert_eq!(percent(side(4, 2, 10), side(2, 4, 10)), Some([-88.0, 23.0]));
        assert_eq!(percent(side(4, 0, 10), side(0, 40, 10)), None);
    }
}
