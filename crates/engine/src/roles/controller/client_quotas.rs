//! Changes to client quotas. The controller only keeps them: each broker enforces them by itself.

use super::Controller;
use crate::errors::{ApiError, ErrorCode, ErrorDetail};
use crate::kernel::Context;
use crate::metadata::{MetadataRecord, QuotaChange, QuotaValue};
use crate::notes::Decision;

impl Controller {
    /// Handles AlterClientQuotas. One bad value refuses all of the changes.
    pub(super) fn alter_client_quotas(
        &mut self,
        ctx: &mut Context,
        changes: Vec<QuotaChange>,
    ) -> Result<(), ApiError> {
        check_quota_changes(&changes)?;
        for change in changes {
            let current = self.image.client_quotas.get(&change.entity, change.key);
            if current.map(|quota| quota.value) != change.value {
                let cause = ctx.note(Decision::QuotaChanged(Box::new(change.clone())), &[]);
                self.write(MetadataRecord::ClientQuota(Box::new(change)), cause);
            }
        }
        Ok(())
    }
}

pub(super) fn check_quota_changes(changes: &[QuotaChange]) -> Result<(), ApiError> {
    let problem = repeated(changes).or_else(|| changes.iter().find_map(bad_value));
    problem.map_or(Ok(()), |problem| Err(ErrorCode::InvalidRequest.with(problem)))
}

fn repeated(changes: &[QuotaChange]) -> Option<ErrorDetail> {
    let is_repeat = |&(at, change): &(usize, &QuotaChange)| {
        changes[..at].iter().any(|it| (&it.entity, it.key) == (&change.entity, change.key))
    };
    let (_, change) = changes.iter().enumerate().find(is_repeat)?;
    Some(ErrorDetail::QuotaRepeated(change.entity.clone()))
}

/// A byte rate has to fit a Java `long`.
fn bad_value(&QuotaChange { key, value, .. }: &QuotaChange) -> Option<ErrorDetail> {
    let millionths = value?.millionths;
    if millionths <= 0 {
        Some(ErrorDetail::QuotaNotPositive(key))
    } else if !key.is_byte_rate() {
        None
    } else if millionths > (1 << 63) * QuotaValue::ONE {
        Some(ErrorDetail::QuotaTooLarge(key))
    } else {
        (millionths % QuotaValue::ONE != 0).then_some(ErrorDetail::QuotaFractional(key))
    }
}
