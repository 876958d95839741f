"""PDF files, scans and images. Each page is made anew from its pixels, with the findings painted over."""
