# See docs/internals/releasing.md. The version needs no flag: Go stamps the commit's tag into the binary.
version: 2
project_name: attacca

before:
  hooks:
    - bash .ci/licenses THIRD-PARTY-LICENSES.txt
    - sh -c 'sed s/BINARY=source/BINARY=archive/ deploy/Dockerfile >Dockerfile.archive'

builds:
  - main: ./cmd/attacca
    env: [CGO_ENABLED=0]
    targets: [linux_amd64_v1, linux_arm64_v8.0, darwin_amd64_v1, darwin_arm64_v8.0, windows_amd64_v1]
    flags: [-trimpath]
    ldflags: [-s]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - wrap_in_directory: true
    files:
      - { src: Dockerfile.archive, dst: deploy/Dockerfile } # first, so that it takes the place of the one that needs the source
      - LICENSE
      - THIRD-PARTY-LICENSES.txt
      - README.md
      - docs
      - examples
      - deploy
    format_overrides:
      - goos: windows
        formats: [zip]

checksum:
  name_template: checksums.txt
