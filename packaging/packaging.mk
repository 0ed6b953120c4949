# `make install` and `make deb`. Manual pages are made from each command's --help.
PREFIX ?= /usr/local
MAINTAINER ?= The warpsight project
PACKAGES += help2man
# Libraries that only warpsight itself loads. Their fragments add them when they can be built.
PRIVATE_LIBRARIES +=

.PHONY: install deb

HELP2MAN = help2man --no-info --version-string=$(VERSION) --source='warpsight $(VERSION)' \
	--help-option='--help | sed -f packaging/help2man.sed'

$(BUILD)/man/warpsight.1: $(BUILD)/warpsight packaging/help2man.sed
	@rm -rf $(@D) && mkdir -p $(@D)
	$< --help | sed -n 's/^  \([a-z]\+\)  \+/\1 /p' | while read -r command summary; do \
	$(HELP2MAN) --name="$$summary" -o $(@D)/warpsight-$$command.1 "$< $$command" || exit; done
	$(HELP2MAN) --name='GPU cache and memory-divergence analyzer' -o $@ $<

ROOT = $(DESTDIR)$(PREFIX)
install_into = $(if $(2),install -D -m 644 -t "$(ROOT)/$(1)" $(2))

install: all $(BUILD)/man/warpsight.1
	install -D -t "$(ROOT)/bin" $(BUILD)/warpsight
	$(call install_into,lib,$(BUILD)/$(SONAME))
	ln -sf $(SONAME) "$(ROOT)/lib/libwarpsight.so"
	$(call install_into,lib/warpsight,$(PRIVATE_LIBRARIES))
	$(call install_into,include,$(PUBLIC_HEADERS))
	sed 's|@PREFIX@|$(PREFIX)|; s|@VERSION@|$(VERSION)|' packaging/warpsight.pc.in \
	| install -D -m 644 /dev/stdin "$(ROOT)/lib/pkgconfig/warpsight.pc"
	$(call install_into,share/man/man1,$(BUILD)/man/*.1)
	install -D -m 644 packaging/warpsight.bash "$(ROOT)/share/bash-completion/completions/warpsight"
	$(call install_into,share/warpsight/samples,$(wildcard traces/samples/*.wst))
	$(call install_into,share/doc/warpsight,$(wildcard README.md LICENSE))
	$(call install_into,share/doc/warpsight/docs,$(wildcard docs/*.md docs/*.svg))
	$(call install_into,share/doc/warpsight/docs/images,$(wildcard docs/images/*))

STAGE = $(BUILD)/deb/debian/warpsight

# dpkg-shlibdeps wants to run in a source package, which an empty debian/control stands for.
deb:
	rm -rf $(BUILD)/deb
	umask 022 && $(MAKE) install PREFIX=/usr DESTDIR=$(abspath $(STAGE))
	strip $(STAGE)/usr/bin/warpsight $(STAGE)/usr/lib/$(SONAME)
	gzip -9n $(STAGE)/usr/share/man/man1/*.1
	install -d $(STAGE)/DEBIAN && touch $(BUILD)/deb/debian/control
	echo 'activate-noawait ldconfig' | install -m 644 /dev/stdin $(STAGE)/DEBIAN/triggers
	depends=$$(cd $(BUILD)/deb && dpkg-shlibdeps -O debian/warpsight/usr/bin/warpsight) && \
	sed "s/@DEPENDS@/$${depends#*=}/; s|@VERSION@|$(VERSION)|; s|@MAINTAINER@|$(MAINTAINER)|; \
	s|@ARCHITECTURE@|$$(dpkg --print-architecture)|" packaging/control.in > $(STAGE)/DEBIAN/control
	dpkg-deb --root-owner-group --build $(STAGE) $(BUILD)
