PACKAGES += gnuplot-nox fonts-liberation
$(BUILD)/plots/report/page.o: plots/report/page.css plots/report/page.js
# Ubuntu has Chromium only as a snap. There the page's test uses any Chrome that it finds.
TEST_PACKAGES += $(if $(wildcard /etc/dpkg/origins/ubuntu),,chromium)
