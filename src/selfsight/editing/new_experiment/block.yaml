$name:
  models: $models
  acts: [taste a soup, smell a rose, climb a ladder, catch a cold, swim a lake, stroke a cat,
    get a sunburn, tie a shoelace, carry a suitcase, blow out a candle, ride a bicycle, sneeze]
