"""The model of Ozgode Yigin and Saygili: its 120 features, and a random forest on them."""
