package input

import "fmt"

// Mistake is an error in what the user gave. Nothing was changed.
type Mistake struct{ error }

// Mistakef returns a Mistake.
func Mistakef(format string, args ...any) error { return Mistake{fmt.Errorf(format, args...)} }

func (m Mistake) Unwrap() error { return m.error }
