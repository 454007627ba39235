// Package office holds what the office formats have in common: list numbers, fields,
// symbol fonts, code pages, binary records and the wording of refusals.
package office

import "github.com/docmesh/docmesh/libs/fault"

// Damaged refuses a file whose structure is broken. The symptom must not quote the document.
func Damaged(symptom string) error {
	return fault.New(fault.Corrupt, "the file is damaged or cut short (%s); save or download it again and resend it", symptom)
}

// Protected refuses a file that cannot be read without its password.
func Protected() error {
	return fault.New(fault.Encrypted, "the file is protected by a password; save a copy without one and send that")
}

// Outdated refuses a file in a version of its format that is not read.
func Outdated(version, newer string) error {
	return fault.New(fault.Unsupported, "the file is in the format of %s; save it as %s and send that", version, newer)
}
