PACKAGES += gnuplot-nox fonts-liberation
$(BUILD)/plots/report/page.o: plots/report/page.css plots/report/page.js
