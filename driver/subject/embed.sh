#!/bin/sh
# usage: embed.sh NAME FOLDER FILE...
# Prints C that defines NAME, a table of those files of the folder, as embedded.h describes.
set -e
name=$1
cd "$2"
shift 2
echo '#include "driver/subject/embedded.h"'
echo "const embedded_t ${name}[] = {"
for file; do
    printf '{"%s", %d, (const unsigned char[]){\n' "$file" "$(wc -c <"$file")"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo '0}},'
done
echo '{0}};'
