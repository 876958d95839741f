"""Column names and keys that say what a whole cell is, in en, de, es, fr, nl and sv.

Spaces separate names. Case, accents and whatever joins a name's words are ignored. The cues of the rules
(`rules.vocabulary`) count too, so phone numbers, record numbers and the like need few entries here.
"""

#: These also hold after other words, as in ``billing_first_name``.
ENDINGS = {
    "PERSON": """first-name last-name middle-name given-name given-names family-name full-name maiden-name birth-name
        surname forename forenames nickname preferred-name legal-name fname lname name-first name-last name-middle
        name-given name-family name-full next-of-kin
        vorname vornamen nachname familienname geburtsname zuname rufname ansprechpartner ansprechpartnerin
        apellido apellidos nombre-completo nombre-de-pila primer-nombre segundo-nombre
        prénom prénoms nom-de-famille nom-de-naissance nom-complet nom-d-usage nom-de-jeune-fille
        voornaam voornamen achternaam roepnaam geboortenaam familienaam volledige-naam contactpersoon voorletters
        förnamn efternamn mellannamn tilltalsnamn fullständigt-namn kontaktperson""",
    "ORG": """company company-name employer employer-name organisation organization organisation-name organization-name
        firma firmenname arbeitgeber empresa empleador razón-social société entreprise employeur raison-sociale
        bedrijf bedrijfsnaam werkgever företag företagsnamn arbetsgivare""",
    "LOCATION": """city town county country birthplace place-of-birth hometown
        stadt wohnort geburtsort ciudad localidad municipio provincia país lugar-de-nacimiento
        ville commune lieu-de-naissance woonplaats geboorteplaats gemeente postort födelseort kommun""",
    "ADDRESS": """street street-name street-address home-address postal-address mailing-address billing-address
        shipping-address delivery-address address-line house-number
        straße strasse anschrift hausnummer hausnr domicilio calle adresse-postale straat straatnaam huisnummer
        gatuadress postadress""",
    "EMAIL": "email email-address mailadresse correo-electrónico courriel mailadres epost epostadress mejl",
    "PHONE": "phone phones telephone telefon telefonnummer teléfono telefoon telefoonnummer mobilnummer",
    "USERNAME": """username screen-name benutzername nombre-de-usuario nom-d-utilisateur gebruikersnaam användarnamn""",
    "SECRET": """password passwd passphrase password-hash api-key secret-key client-secret access-token refresh-token
        passwort kennwort contraseña mot-de-passe wachtwoord lösenord""",
    "MONEY": "salary income wage gehalt einkommen salario sueldo salaire salaris inkomen lön inkomst",
    "DATE": """birth-year year-of-birth date-of-birth geburtsjahr año-de-nacimiento année-de-naissance geboortejaar
        födelseår yob birth-yr yr-of-birth jahrgang geb-jahr birth-date birth-dt geb-datum geb-dat geburts-datum
        geboorte-datum födelse-datum""",
}

#: These hold only by themselves: ``ip_address`` is no street.
WHOLE = {
    "LOCATION": "ort land pays plaats stad",
    "ADDRESS": "address adresse dirección rue adres adress gata",
    "USERNAME": "login handle benutzer usuario utilisateur gebruiker användare",
}

#: Words for "age". They decide wherever they stand, as in ``age_at_admission``, unless a word of `NO_AGE` is there too.
AGE = """age ageyrs ageyears alter aufnahmealter lebensalter patientenalter sterbealter edad leeftijd opnameleeftijd
    ålder"""
NO_AGE = """group grp band bracket range class limit min max ms sec seconds minutes hours days weeks months
    gruppe tage wochen monate grupo días semanas meses groupe tranche jours semaines mois groep dagen weken maanden
    grupp dagar veckor månader"""

#: The keys of a date's year, month and day.
DATE_UNITS = ("year yr yyyy jahr año année jaar år", "month mm monat mes mois maand månad", "day dd tag día jour dag")

#: The last words of the two keys in ``{"name": "mrn", "value": "48213"}``.
NAMING = """name key field label attribute property parameter param header type system
    feld schlüssel nombre campo clave nom champ clé naam veld sleutel namn fält nyckel"""
HOLDING = "value values val wert valor valeur waarde värde"

#: Lists of such pairs, and words in their names, that are not about people.
SETTINGS = "headers env environment variables params parameters cookies query string settings options"
TECHNICAL = """authorization proxy accept encoding content length host cookie set user agent referer origin connection
    cache control server location etag path token secret api"""

#: Words for "name". Alone they may name anything, so the value must look like a person's.
NAME = "name names namen nombre nom naam namn"

#: With a word for "name" these decide; alone they need a value like a full name.
PEOPLE = """patient customer client contact employee author owner member student doctor physician nurse provider person
    applicant recipient sender manager guardian parent mother father spouse child holder cardholder driver tenant guest
    assignee agent
    patientin patienten kunde kundin kunden mitarbeiter arzt ärztin inhaber empfänger absender
    paciente cliente empleado médico titular contacto patiente salarié médecin titulaire destinataire
    klant medewerker arts eigenaar kund anställd läkare ägare handläggare"""

#: Words that join the two: nombre del paciente.
LINKS = "of the s des der de del la du van"

#: Keys that take their meaning from the key above them, as in ``{"phone": {"home": ...}}``.
VAGUE = "value home work primary secondary main other text"

#: What a table says where it knows nothing.
NOTHING = """na n-a nan null none nil unknown missing true false yes no not-available not-provided tbd anonymous
    unbekannt keine k-a ja nein desconocido ninguno inconnu aucun oui non onbekend geen nvt nee okänd saknas nej"""

#: Columns of categories and measures. A single word or number under one is no place, firm or id.
CATEGORIES = """status type category priority level role lang language locale currency unit quantity qty count
    price total score rating weight height sku product version colour color size channel method
    typ kategorie priorität rolle sprache währung einheit menge anzahl preis gewicht größe artikel produkt farbe
    tipo categoría prioridad idioma moneda unidad cantidad precio peso producto
    statut catégorie priorité langue devise unité quantité prix poids taille produit couleur
    soort categorie prioriteit taal valuta eenheid aantal prijs kleur
    kategori prioritet språk enhet antal pris vikt storlek färg"""

#: Other everyday words of headers. They say nothing about their cells, and are no one's name.
EVERYDAY = """line ward room bed site state region department dept division team grade rank class group title subject
    note notes comment comments description summary body message diagnosis sex gender race amount rate cost balance
    min max mean sum start end day week month year key index source target uuid guid hash context graph metadata
    station zimmer abteilung titel betreff notiz bemerkung kommentar beschreibung diagnose geschlecht betrag summe
    sala planta estado servicio asunto nota notas observaciones comentario descripción diagnóstico sexo importe
    service chambre état titre objet remarque remarques commentaire diagnostic sexe montant
    afdeling kamer onderwerp opmerking opmerkingen omschrijving geslacht bedrag totaal
    avdelning rum ämne anteckning beskrivning diagnos kön belopp summa"""
