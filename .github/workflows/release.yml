# A tag vVERSION publishes the image and the chart to ghcr.io, and the binaries and the Python package as a release.
name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    uses: ./.github/workflows/ci.yml

  names:
    runs-on: ubuntu-24.04
    outputs:
      version: ${{ steps.names.outputs.version }}
      registry: ${{ steps.names.outputs.registry }}
    steps:
      - uses: actions/checkout@v5
      - id: names
        run: |
          version=${GITHUB_REF_NAME#v}
          for file in Cargo.toml clients/python/pyproject.toml; do
            if ! grep --quiet --line-regexp --fixed-strings "version = \"$version\"" "$file"; then
              echo "::error file=$file::The tag says $version, and $file does not"
              exit 1
            fi
          done
          echo "version=$version" >> "$GITHUB_OUTPUT"
          echo "registry=ghcr.io/${GITHUB_REPOSITORY_OWNER,,}" >> "$GITHUB_OUTPUT"

  binary:
    needs: names
    strategy:
      matrix:
        include:
          # Built in an older Ubuntu, since a binary needs the C library that it was built with, or a later one.
          - {runner: ubuntu-24.04, container: "buildpack-deps:22.04", target: x86_64-unknown-linux-gnu}
          - {runner: ubuntu-24.04-arm, container: "buildpack-deps:22.04", target: aarch64-unknown-linux-gnu}
          - {runner: macos-15-intel, target: x86_64-apple-darwin}
          - {runner: macos-15, target: aarch64-apple-darwin}
          - {runner: windows-2025, target: x86_64-pc-windows-msvc}
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    env:
      TARGET: ${{ matrix.target }}
      NAME: plygrid-${{ needs.names.outputs.version }}-${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
      - name: Install rustup
        if: matrix.container
        run: |
          curl --proto =https --fail --silent --show-error https://sh.rustup.rs | sh -s -- -y --default-toolchain none
          echo "$HOME/.cargo/bin" >> "$GITHUB_PATH"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - run: cargo build --release --locked -p plygrid --target "$TARGET"
      - name: Analyse the examples
        run: |
          "target/$TARGET/release/plygrid" analyse examples/famous-games.pgn \
            --engine builtin --nodes 5000 --cache off -o analysed.pgn
          grep -q '%eval' analysed.pgn
      - name: Pack
        run: |
          mkdir "$NAME" dist
          cp -R LICENSE README.md docs examples "$NAME"
          if [[ $RUNNER_OS == Windows ]]; then
            cp "target/$TARGET/release/plygrid.exe" "$NAME"
            7z a "dist/$NAME.zip" "$NAME"
          else
            cp "target/$TARGET/release/plygrid" "$NAME"
            tar -czf "dist/$NAME.tar.gz" "$NAME"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: binary-${{ matrix.target }}
          path: dist/

  python:
    needs: names
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: |
          python3 -m venv "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/venv/bin/pip" install --constraint tests/requirements-examples.txt build
          "$RUNNER_TEMP/venv/bin/python" -m build --outdir dist clients/python
      - uses: actions/upload-artifact@v4
        with:
          name: python
          path: dist/

  image:
    needs: [names, test]
    strategy:
      matrix:
        include:
          - {runner: ubuntu-24.04, arch: amd64}
          - {runner: ubuntu-24.04-arm, arch: arm64}
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
      packages: write
    env:
      IMAGE: ${{ needs.names.outputs.registry }}/plygrid:${{ needs.names.outputs.version }}-${{ matrix.arch }}
    steps:
      - uses: actions/checkout@v5
      - run: |
          docker build --file deploy/Dockerfile --tag "$IMAGE" \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .
      - name: Analyse the examples with Stockfish
        run: |
          docker run --rm --interactive --read-only "$IMAGE" analyse - \
            --engine stockfish --nodes 5000 --cache off < examples/famous-games.pgn > analysed.pgn
          grep -q '%eval' analysed.pgn
      - name: Push
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
          docker push "$IMAGE"

  publish:
    needs: [names, binary, python, image]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    env:
      VERSION: ${{ needs.names.outputs.version }}
      REGISTRY: ${{ needs.names.outputs.registry }}
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v4
        with:
          pattern: binary-*
          merge-multiple: true
          path: dist/
      - uses: actions/download-artifact@v4
        with:
          name: python
          path: dist/
      - name: Join the images
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
          docker buildx imagetools create --tag "$REGISTRY/plygrid:$VERSION" \
            "$REGISTRY/plygrid:$VERSION"-{amd64,arm64}
      - name: Push the chart, pointing at that image
        run: |
          sed -i "s|^  repository: plygrid$|  repository: $REGISTRY/plygrid|" deploy/chart/values.yaml
          grep -q "$REGISTRY/plygrid" deploy/chart/values.yaml
          helm package deploy/chart --version "$VERSION" --app-version "$VERSION" --destination dist
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
          helm push "dist/plygrid-$VERSION.tgz" "oci://$REGISTRY/charts"
      - name: Make the release
        working-directory: dist
        run: |
          sha256sum plygrid-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes ./*
