package cli

import "runtime/debug"

// release is also the Helm chart's appVersion.
const release = "0.1.0"

// version is the release and, for a build from a git checkout, the commit.
func version() string {
	var commit, changed string
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range build.Settings {
			switch {
			case setting.Key == "vcs.revision":
				commit = setting.Value[:min(12, len(setting.Value))]
			case setting.Key == "vcs.modified" && setting.Value == "true":
				changed = ", with changes"
			}
		}
	}
	if commit == "" {
		return release
	}
	return release + " (commit " + commit + changed + ")"
}
