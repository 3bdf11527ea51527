//! All that ties agents together: who has each claim, and the messages that wait.

mod claims;
mod mail;

pub use claims::{Claim, Claims};
pub use mail::{Mail, Message};

use std::sync::Arc;

#[derive(Default)]
pub struct Ties {
    /// A search shares them, and so goes on seeing them as they were.
    pub claims: Option<Arc<Claims>>,
    pub mail: Mail,
}

impl Ties {
    pub fn claims_mut(&mut self) -> &mut Claims {
        Arc::make_mut(self.claims.get_or_insert_default())
    }
}

impl Clone for Ties {
    fn clone(&self) -> Ties {
        Ties { claims: self.claims.clone(), mail: self.mail.clone() }
    }

    fn clone_from(&mut self, source: &Ties) {
        match (self.claims.as_mut().and_then(Arc::get_mut), &source.claims) {
            (Some(own), Some(claims)) => own.clone_from(claims),
            _ => self.claims = source.claims.as_deref().cloned().map(Arc::new),
        }
        self.mail.clone_from(&source.mail);
    }
}
