package boards

// FillPublicQueue acts as a crowd of callers without a key that walks the archive and never leaves.
func (s *Service) FillPublicQueue() bool { return s.gate.archive.queue.TryAcquire(laneQueue) }
