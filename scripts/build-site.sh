#!/usr/bin/env bash
# Builds the static site into dist/. With --quick, the UI module is not optimised: it is larger and
# slower, but builds much faster.
set -euo pipefail
cd "$(dirname "$0")/.."

target=wasm32-unknown-unknown
page_rustc_flags=(-C lto=fat)
if [[ ${1:-} == --quick ]]; then
    page_rustc_flags=(-C opt-level=0 -C codegen-units=16)
fi

staging_directory=target/site
rm -rf $staging_directory
mkdir -p target
cp -R public $staging_directory
mkdir -p $staging_directory/results
find $staging_directory/results -name '*.json' -exec basename {} .json ';' |
    sort > $staging_directory/results/index.txt
cat style/*.css > $staging_directory/app/style.css
# MathML needs a font with an OpenType MATH table, which many systems lack.
font_package=node_modules/@fontsource/stix-two-math
cp $font_package/files/stix-two-math-latin-400-normal.woff2 $staging_directory/app/math.woff2
cp $font_package/LICENSE $staging_directory/app/math-licence.txt

# Usage: build_module BINARY FEATURES OPT_LEVEL CODEGEN_UNITS [RUSTC_FLAG...]
# OPT_LEVEL and CODEGEN_UNITS apply to the commlab package, and RUSTC_FLAG only to the binary crate.
build_module() {
    local binary=$1 features=$2 opt_level=$3 codegen_units=$4
    shift 4
    scripts/wasm-tools.sh cargo rustc --locked --profile web --target $target \
        --config "profile.web.package.commlab.opt-level=$opt_level" \
        --config "profile.web.package.commlab.codegen-units=$codegen_units" \
        --no-default-features --features "$features" --bin "$binary" -- "$@"
    scripts/wasm-tools.sh wasm-bindgen --target web --no-typescript \
        --out-dir $staging_directory/app "target/$target/web/$binary.wasm"
    # Sorting by name makes similar functions adjacent, which reduces the gzipped size by 5%.
    local module=$staging_directory/app/${binary}_bg.wasm
    npx wasm-opt --reorder-functions-by-name --strip-debug "$module" -o "$module"
}

# The dependencies that the feature `page` adds. The engine does not link them, but enabling them
# gives both builds the same dependency features; otherwise about 40 crates are compiled twice.
page_dependencies=form_urlencoded/default,futures/default,idb/default,leptos/csr,wasm-bindgen-futures/default

# Every visit downloads `page`, so it is optimised for size. `engine` processes large datasets, so
# it is optimised for speed.
build_module page page '"z"' 1 "${page_rustc_flags[@]}"
build_module engine "web,$page_dependencies" 3 16

# The code directory is named by its checksum, so the UI never starts a worker of another build.
version=$(cat index.html $staging_directory/sw.js $staging_directory/app/* | cksum | cut -d ' ' -f 1)
mv $staging_directory/app "$staging_directory/app-$version"
sed "s/{{version}}/$version/g" index.html > $staging_directory/index.html
# Files that a site's owner may add or remove are not precached: one missing file fails the whole list.
precached_files=$(cd $staging_directory && find icon.svg app-* results -type f | sort | tr '\n' ' ')
sed -e "s/{{version}}/$version/" -e "s|{{files}}|${precached_files% }|" public/sw.js > $staging_directory/sw.js

rm -rf dist
mv $staging_directory dist
