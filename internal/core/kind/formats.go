package kind

// firstFormats has, for each Version, the first storage format whose nodes all know it.
var firstFormats = []int64{0, 6}

// KnownIn returns the version that nodes of a storage format know.
func KnownIn(format int64) (known Version) {
	for version, first := range firstFormats {
		if first <= format {
			known = Version(version)
		}
	}
	return known
}
