# Puts --help into the forms that help2man knows: else it runs the examples together.
s/^Example:/Examples:/
s/^  warpsight /  $ warpsight /
# A generator's name and summary.
s/^  \([a-z-]\+\): /  \1  /
