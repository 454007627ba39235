package format

import "github.com/docmesh/docmesh/libs/fault"

// PastLimit is the refusal of a file that, in the words of excess, is past the limit with that setting's name.
func PastLimit(excess string, limit any, setting string) error {
	return fault.New(fault.TooLarge, "the file "+excess+"; split it, or raise reader.limits.%s", limit, setting)
}
