package boards

// FillPublicQueue acts as a crowd of callers without a key that never leaves.
func (s *Service) FillPublicQueue() bool { return s.gate.publicQueue.TryAcquire(publicQueue) }
