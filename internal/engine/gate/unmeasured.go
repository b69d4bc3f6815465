package gate

// Unmeasured is an error that struck after measuring had begun. It leaves a
// command Undecided, where any other error means that nothing ran.
type Unmeasured struct{ error }

// NotMeasured marks an error as Unmeasured.
func NotMeasured(err error) error { return &Unmeasured{err} }

func (u *Unmeasured) Unwrap() error { return u.error }
