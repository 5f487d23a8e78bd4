//go:build unix && !linux && !darwin

package recent

func startOf(int) string { return "" }
