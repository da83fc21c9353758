package scheduler

// ChecksumOf returns what the status's checksum should be.
func ChecksumOf(status Status) uint32 { return status.checksum() }
