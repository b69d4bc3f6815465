package config

// Credential reports whether a value looks like a key, by its name or its shape.
func Credential(name, value string) bool {
	return secretName(name) && !isSwitch(value) || keyShaped(value)
}
