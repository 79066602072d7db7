//! Episode, intent and attempt IDs.

use uuid::{Uuid, Variant};

use super::macros::checked_string;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident, $prefix:literal, $rule:literal) => {
        checked_string!($(#[$doc])* $name, |id| id.strip_prefix($prefix).is_some_and(is_uuid), $rule);

        impl $name {
            pub(crate) fn mint() -> Self {
                Self(format!("{}{}", $prefix, Uuid::new_v4()))
            }
        }
    };
}

id! {
    /// One stretch of responsibility for a task; it outlives conversations.
    EpisodeId, "ep-", "must be `ep-` and a lower-case UUID of version 1 to 5"
}

id! {
    /// One request to park, kept over retries.
    IntentId, "park-", "must be `park-` and a lower-case UUID of version 1 to 5"
}

id! {
    /// One evaluation under an intent.
    AttemptId, "attempt-", "must be `attempt-` and a lower-case UUID of version 1 to 5"
}

fn is_uuid(text: &str) -> bool {
    Uuid::try_parse(text).is_ok_and(|uuid| {
        uuid.hyphenated().to_string() == text
            && (1..=5).contains(&uuid.get_version_num())
            && uuid.get_variant() == Variant::RFC4122
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_canonical_spelling_is_an_id() {
        assert!("ep-aaaaaaaa-0000-1000-b000-000000000000".parse::<EpisodeId>().is_ok());
        for id in [
            "park-aaaaaaaa-0000-1000-b000-000000000000",
            "ep-AAAAAAAA-0000-1000-b000-000000000000",
            "ep-aaaaaaaa-0000-7000-b000-000000000000",
            "ep-aaaaaaaa-0000-1000-c000-000000000000",
            "ep-aaaaaaaa00001000b000000000000000",
            "ep-aaaaaaaa-0000-1000-b000-000000000000\n",
        ] {
            assert!(id.parse::<EpisodeId>().is_err(), "{id}");
        }
    }
}
