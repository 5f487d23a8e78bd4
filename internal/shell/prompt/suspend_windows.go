package prompt

// stopUntilContinued does nothing, since Windows has no job control.
func stopUntilContinued() {}
