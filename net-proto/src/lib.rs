//! Sans-IO rollback netcode, encrypted links and replays for Carom.
